title: Members need each other, in both directions
rule: archive.needed-member
vary:
  names: [compute, second, third]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A + B + C ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int third(void);
    int second(void) { return third() + B; }
  b.c: |
    int second(void);
    int compute(void) { return second() + A; }
  c.c: |
    int third(void) { return C; }
link:
  libparts.a: a.o b.o c.o
  app: main.o libparts.a
run: {exit: 42}
