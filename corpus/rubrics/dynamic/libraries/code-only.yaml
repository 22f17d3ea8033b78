title: A library and its program may have code and nothing else
rule: load.behaviour
arch: [x86_64]
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
  lib.c: |
    int compute(void) { return A; }
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
run: {exit: 42}
