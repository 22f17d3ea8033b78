title: A member's reference is served by a later archive
rule: archive.needed-member
vary:
  names: [compute, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A + B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int second(void);
    int compute(void) { return second() + A; }
  b.c: |
    int second(void) { return B; }
link:
  libone.a: a.o
  libtwo.a: b.o
  app: main.o libone.a libtwo.a
run: {exit: 42}
