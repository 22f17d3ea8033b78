title: A name that no library defines is refused by name
rule: resolution.no-undefined
arch: [x86_64]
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
  lib.c: |
    int spare(void) { return A; }
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
expect:
  app:
    error: {kind: undefined, symbol: compute}
