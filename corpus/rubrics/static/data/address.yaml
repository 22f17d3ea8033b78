title: Code takes a variable's address
rule: relocation.value
vary:
  names: [level, fetch]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    int level = A;
    int fetch(int *place) { return *place; }
    int main(void) { return fetch(&level) == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
run: {exit: 42}
