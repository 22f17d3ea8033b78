title: Pointers in .data lead to functions
rule: relocation.value
vary:
  names: [first, second, hooks]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    int first(void), second(void);
    struct { int (*x)(void), (*y)(void); } hooks = {second, first};
    int main(void) { return hooks.x() == B && hooks.y() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
  part.c: |
    int first(void) { return A; }
    int second(void) { return B; }
link:
  app: INPUTS
run: {exit: 42}
