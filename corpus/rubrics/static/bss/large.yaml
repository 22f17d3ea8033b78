title: A large .bss is mapped whole, and is zero throughout
rule: layout.bss
vary:
  names: [block]
  numbers:
    A: 1000000..499999999
    LENGTH: 20000..30000
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    struct { int head, middle[LENGTH], tail; } block;
    int main(void) {
      block.tail += A;
      return block.head + block.middle[1000] == 0 && block.tail == A ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
run: {exit: 42}
