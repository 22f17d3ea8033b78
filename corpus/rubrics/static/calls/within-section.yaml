title: A symbol's value is its offset within its section
rule: relocation.value
vary:
  names: [first, second, third]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    int second(void), third(void);
    int main(void) { return second() == B && third() == C ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  part.c: |
    int first(void) { return A; }
    int second(void) { return B; }
    int third(void) { return C; }
link:
  app: INPUTS
run: {exit: 42}
