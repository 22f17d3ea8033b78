title: Two objects each have a static variable of one name
rule: resolution.local-stays-local
vary:
  names: [level, other]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    static int level = A;
    int other(void);
    int main(void) { return level == A && other() == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
  part.c: |
    static int level = B;
    int other(void) { return level; }
link:
  app: INPUTS
run: {exit: 42}
