title: A library reaches its own global variable through its GOT
rule: got.slot
arch: [x86_64]
vary:
  names: [level, compute]
  numbers:
    A: 1000000..499999999
    LIBRARY_CONSTANT: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    int level = A;
    int compute(void) { return level; }
    const int unused_library_constant = LIBRARY_CONSTANT;
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
run: {exit: 42}
