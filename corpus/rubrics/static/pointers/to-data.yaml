title: A pointer in .data is relocated
rule: relocation.value
vary:
  names: [level, place]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    int level = A;
    int *place = &level;
    int main(void) { return *place == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
run: {exit: 42}
