title: A call reaches a function in a later object
rule: relocation.value
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  part.c: |
    int compute(void) { return A; }
run: {exit: 42}
