title: A library leaves a name open, and the program exports it
rule: library.may-leave-undefined
arch: [x86_64]
vary:
  names: [helper, compute]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    LIBRARY_CONSTANT: 1000000..499999999
    LIBRARY_VARIABLE: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int helper(void) { return A; }
    int compute(void);
    int main(void) { return compute() == A + B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    int helper(void);
    int compute(void) { return helper() + B; }
    const int unused_library_constant = LIBRARY_CONSTANT;
    int unused_library_variable = LIBRARY_VARIABLE;
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
run: {exit: 42}
