title: A program may have .bss and no .data
rule: load.behaviour
vary:
  names: [count]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    int count;
    int main(void) {
      count += A;
      return count == A ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
run: {exit: 42}
