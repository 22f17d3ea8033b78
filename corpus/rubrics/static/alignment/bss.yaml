title: Each .bss section starts at a multiple of its alignment
rule: layout.alignment
vary:
  names: [first, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o a.o b.o}
sources:
  main.c: |
    extern int first, second;
    int main(void) {
      volatile long p = (long)&first, q = (long)&second;
      first += A, second += B;
      return (p | q) % 256 == 0 && first == A && second == B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    _Alignas(256) int first;
  b.c: |
    _Alignas(256) int second;
link:
  app: INPUTS
run: {exit: 42}
