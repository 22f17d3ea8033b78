title: A function that no object defines is refused by name
rule: resolution.no-undefined
vary:
  names: [first, second, third, fourth]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int first(void), second(void);
    int main(void) { return first() == A && second() == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int first(void) { return A; }
  b.c: |
    int fourth(void) { return B; }
    int third(void) { return C; }
expect:
  app:
    error: {kind: undefined, symbol: second}
