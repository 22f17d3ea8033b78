title: A hidden function is not exported, so the program's cannot replace it
rule: visibility.hidden-not-exported
arch: [x86_64]
vary:
  names: [helper, compute, other]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    LIBRARY_CONSTANT: 1000000..499999999
    LIBRARY_VARIABLE: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int helper(void) { return B; }
    int compute(void), other(void);
    int main(void) { return compute() == A && other() == A && helper() == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    __attribute__((visibility("hidden"))) int helper(void) { return A; }
    const int unused_library_constant = LIBRARY_CONSTANT;
    int unused_library_variable = LIBRARY_VARIABLE;
  b.c: |
    int helper(void);
    int compute(void) { return helper(); }
  c.c: |
    int helper(void);
    int other(void) { return helper(); }
link:
  # Only the definition says that it is hidden, and it is neither the first mention nor the last.
  libpart.so: -shared b.o a.o c.o
  app: -pie main.o libpart.so
expect:
  libpart.so:
    exports: {helper: false}
run: {exit: 42}
