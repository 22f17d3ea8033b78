title: A pointer into another object's array keeps its addend
rule: relocation.value
vary:
  names: [table, place]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    extern int table[];
    int *place = &table[2];
    int main(void) { return *place == C ? 42 : 1; }
    const int unused_constant = CONSTANT;
  part.c: |
    int table[] = {A, B, C};
link:
  app: INPUTS
run: {exit: 42}
