title: A hidden function is not exported, so the program's cannot replace it
rule: visibility.hidden-not-exported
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
  orders: {INPUTS: a.o b.o}
sources:
  main.c: |
    int helper(void) { return B; }
    int compute(void);
    int main(void) { return compute() == A && helper() == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    __attribute__((visibility("hidden"))) int helper(void) { return A; }
    const int unused_library_constant = LIBRARY_CONSTANT;
    int unused_library_variable = LIBRARY_VARIABLE;
  b.c: |
    int helper(void);
    int compute(void) { return helper(); }
link:
  libpart.so: -shared INPUTS
  app: -pie main.o libpart.so
run: {exit: 42}
