title: Another object's static variable does not satisfy a reference
rule: resolution.local-stays-local
vary:
  names: [first, second, third]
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
    static int second = B;
    int third = C;
expect:
  app:
    error: {kind: undefined, symbol: second}
