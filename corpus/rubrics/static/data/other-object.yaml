title: Code reads a variable of another object
rule: relocation.value
vary:
  names: [before, level]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    extern int level;
    int main(void) { return level == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
  part.c: |
    int before = A;
    int level = B;
link:
  app: INPUTS
run: {exit: 42}
