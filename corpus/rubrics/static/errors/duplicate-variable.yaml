title: A variable that two objects define is refused by name
rule: resolution.no-duplicates
vary:
  names: [first, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    extern int first, second;
    int main(void) { return first == A && second == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
  a.c: |
    int first = A;
  b.c: |
    int second = B;
    int first = C;
expect:
  app:
    error: {kind: duplicate, symbol: first}
