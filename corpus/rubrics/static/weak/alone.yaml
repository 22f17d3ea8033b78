title: A weak definition serves when there is no other
rule: resolution.only-definition
vary:
  names: [before, after]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  a.c: |
    __attribute__((weak)) int before(void) { return A; }
  main.c: |
    int before(void), after(void);
    int main(void) { return before() == A && after() == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  b.c: |
    __attribute__((weak)) int after(void) { return B; }
run: {exit: 42}
