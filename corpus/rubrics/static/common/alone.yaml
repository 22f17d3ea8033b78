title: A COMMON symbol is given zeroed room
rule: resolution.only-definition
cflags: -fcommon
vary:
  names: [count, other]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int count, other;
    int main(void) {
      count += A, other += B;
      return count == A && other == B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
run: {exit: 42}
