title: A constant pointer in .data.rel.ro is relocated at start-up
rule: relocation.moves-with-base
arch: [x86_64]
vary:
  names: [compute, hook]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    extern int (*const hook)(void);
    int main(void) { return hook() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
  part.c: |
    int compute(void) { return A; }
    int (*const hook)(void) = compute;
link:
  app: -pie INPUTS
run: {exit: 42}
