title: A name that no member defines is refused by name
rule: resolution.no-undefined
vary:
  names: [compute, spare]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int spare(void) { return A; }
link:
  libparts.a: a.o
  app: main.o libparts.a
expect:
  app:
    error: {kind: undefined, symbol: compute}
