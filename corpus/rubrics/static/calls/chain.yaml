title: Calls pass through five objects, given in any order
rule: relocation.value
vary:
  names: [first, second, third, fourth]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    D: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o a.o b.o c.o d.o}
sources:
  main.c: |
    int first(void);
    int main(void) { return first() == A + B + C + D ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int second(void);
    int first(void) { return second() + A; }
  b.c: |
    int third(void);
    int second(void) { return third() + B; }
  c.c: |
    int fourth(void);
    int third(void) { return fourth() + C; }
  d.c: |
    int fourth(void) { return D; }
link:
  app: INPUTS
run: {exit: 42}
