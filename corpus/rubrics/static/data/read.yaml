title: Code reads an initialised variable
rule: relocation.value
vary:
  names: [level]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    int level = A;
    int main(void) { return level == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
run: {exit: 42}
