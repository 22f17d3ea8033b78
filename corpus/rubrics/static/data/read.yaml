title: Code reads an initialised variable (R_X86_64_PC32)
rule: relocation.value
vary:
  names: [level]
  numbers:
    A: 1000000..499999999
sources:
  main.c: |
    int level = A;
    int main(void) { return level == A ? 42 : 1; }
run: {exit: 42}
