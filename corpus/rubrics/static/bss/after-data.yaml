title: The padding between .data and .bss counts in a segment's size
rule: layout.bss
vary:
  names: [level, odd, count]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    extern int level, count;
    int main(void) {
      count += B;
      return level == A && count == B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
  # The padding is nearly a page, so a size that leaves it out also leaves `count` unmapped.
  part.c: |
    _Alignas(4096) int level = A;
    char odd = 1;
    _Alignas(4096) int count;
link:
  app: INPUTS
run: {exit: 42}
