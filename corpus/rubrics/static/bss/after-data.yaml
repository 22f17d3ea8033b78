title: The padding between .data and .bss counts in a segment's size
rule: layout.bss
vary:
  names: [level, odd, block]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    extern int level;
    extern struct { int middle[1023], tail; } block;
    int main(void) {
      block.tail += B;
      return level == A && block.tail == B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
  part.c: |
    int level = A;
    char odd = 1;
    _Alignas(64) struct { int middle[1023], tail; } block;
link:
  app: INPUTS
run: {exit: 42}
