title: Initialised data is writable
rule: layout.permissions
vary:
  names: [level]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    int level = A;
    int main(void) {
      level += B;
      return level == A + B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
run: {exit: 42}
