title: A function that two objects define is refused by name
rule: resolution.no-duplicates
vary:
  names: [first, second]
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
    int second(void) { return B; }
    int first(void) { return C; }
expect:
  app:
    error: {kind: duplicate, symbol: first}
