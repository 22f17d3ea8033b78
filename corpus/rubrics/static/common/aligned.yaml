title: A COMMON symbol's value is its alignment
rule: resolution.common-alignment
cflags: -fcommon
vary:
  names: [first, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    _Alignas(256) int first, second;
    int main(void) {
      volatile long p = (long)&first, q = (long)&second;
      first += A, second += B;
      return (p | q) % 256 == 0 && first == A && second == B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
run: {exit: 42}
