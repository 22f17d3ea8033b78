title: Constants in .rodata are loaded
rule: load.behaviour
vary:
  names: [limit]
  numbers:
    A: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    extern const int limit;
    int main(void) { return limit == A ? 42 : 1; }
    int unused_variable = VARIABLE;
  part.c: |
    const int limit = A;
link:
  app: INPUTS
run: {exit: 42}
