title: A member that nothing needs is left out
rule: archive.needed-member
vary:
  names: [compute, spare, missing]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: a.o b.o}
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int compute(void) { return A; }
  b.c: |
    int missing(void);
    int spare(void) { return missing() + B; }
link:
  libparts.a: INPUTS
  app: main.o libparts.a
run: {exit: 42}
