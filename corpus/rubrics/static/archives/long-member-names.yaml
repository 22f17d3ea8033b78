title: Members may have names of more than 15 letters
rule: archive.needed-member
vary:
  names: [compute, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: a-member-with-a-long-name.o another-with-a-long-name.o}
sources:
  main.c: |
    int compute(void), second(void);
    int main(void) { return compute() == A && second() == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a-member-with-a-long-name.c: |
    int compute(void) { return A; }
  another-with-a-long-name.c: |
    int second(void) { return B; }
link:
  libparts.a: INPUTS
  app: main.o libparts.a
run: {exit: 42}
