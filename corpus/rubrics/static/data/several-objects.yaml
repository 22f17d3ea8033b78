title: Each object's .data gets a place of its own
rule: layout.no-overlap
vary:
  names: [first, second, third]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o a.o b.o}
sources:
  main.c: |
    extern int second, third;
    int first = A;
    int main(void) { return first == A && second == B && third == C ? 42 : 1; }
    const int unused_constant = CONSTANT;
  a.c: |
    int second = B;
  b.c: |
    int third = C;
link:
  app: INPUTS
run: {exit: 42}
