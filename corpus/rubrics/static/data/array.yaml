title: Code indexes an array
rule: relocation.value
vary:
  names: [table]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    int table[] = {A, B, C};
    int main(void) {
      int i = 2;
      return table[i] == C ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
run: {exit: 42}
