title: A variable in .bss starts as zero and can be written
rule: layout.bss
vary:
  names: [count]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int count;
    int main(void) {
      count += A;
      return count == A ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
run: {exit: 42}
