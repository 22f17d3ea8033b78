title: Two objects call each other
rule: relocation.value
vary:
  names: [ping, pong]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o left.o right.o}
sources:
  main.c: |
    int ping(int);
    int main(void) { return ping(5) == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  left.c: |
    int pong(int);
    int ping(int n) { return n ? pong(n - 1) : A; }
  right.c: |
    int ping(int);
    int pong(int n) { return n ? ping(n - 1) : B; }
link:
  app: INPUTS
run: {exit: 42}
