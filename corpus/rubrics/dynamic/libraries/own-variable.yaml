title: A library reaches its own global variable through its GOT
rule: got.slot
arch: [x86_64]
vary:
  names: [level, compute]
  numbers:
    A: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
  lib.c: |
    int level = A;
    int compute(void) { return level; }
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
run: {exit: 42}
