title: Each .data section starts at a multiple of its alignment
rule: layout.alignment
vary:
  names: [first, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o a.o b.o}
sources:
  main.c: |
    extern int first, second;
    int main(void) {
      volatile long p = (long)&first, q = (long)&second;
      return (p | q) % 64 == 0 && first == A && second == B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
  a.c: |
    _Alignas(64) int first = A;
  b.c: |
    _Alignas(64) int second = B;
link:
  app: INPUTS
run: {exit: 42}
