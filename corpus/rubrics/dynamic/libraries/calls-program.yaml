title: A library leaves a name open, and the program exports it
rule: library.may-leave-undefined
arch: [x86_64]
vary:
  names: [helper, compute]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
sources:
  main.c: |
    int helper(void) { return A; }
    int compute(void);
    int main(void) { return compute() == A + B ? 42 : 1; }
  lib.c: |
    int helper(void);
    int compute(void) { return helper() + B; }
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
run: {exit: 42}
