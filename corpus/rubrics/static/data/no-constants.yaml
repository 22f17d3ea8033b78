title: A program may have variables and no read-only data
rule: load.behaviour
vary:
  names: [level]
  numbers:
    A: 1000000..499999999
sources:
  main.c: |
    int level = A;
    int main(void) { return level == A ? 42 : 1; }
run: {exit: 42}
