title: Each .text section starts at a multiple of its alignment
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
    int first(void), second(void);
    int main(void) {
      volatile long p = (long)&first, q = (long)&second;
      return (p | q) % 128 < 2 && first() == A && second() == B ? 42 : 1; /* Thumb code is 1 higher. */
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    __attribute__((aligned(128))) int first(void) { return A; }
  b.c: |
    __attribute__((aligned(128))) int second(void) { return B; }
link:
  app: INPUTS
run: {exit: 42}
