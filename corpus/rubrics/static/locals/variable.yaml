title: A static variable is reached through its section's symbol
rule: relocation.value
vary:
  names: [first, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    static int first = A;
    static int second = B;
    int main(void) { return first == A && second == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
run: {exit: 42}
