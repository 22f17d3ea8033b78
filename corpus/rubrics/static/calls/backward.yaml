title: A call reaches a function in an earlier object
rule: relocation.value
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
sources:
  part.c: |
    int compute(void) { return A; }
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
run: {exit: 42}
