title: A program may have read-only data and no variables
rule: load.behaviour
vary:
  names: [limit]
  numbers:
    A: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    extern const int limit;
    int main(void) { return limit == A ? 42 : 1; }
  part.c: |
    const int limit = A;
link:
  app: INPUTS
run: {exit: 42}
