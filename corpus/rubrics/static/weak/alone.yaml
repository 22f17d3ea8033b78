title: A weak definition serves when there is no other
rule: resolution.only-definition
vary:
  names: [level]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o a.o}
sources:
  main.c: |
    int level(void);
    int main(void) { return level() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    __attribute__((weak)) int level(void) { return A; }
link:
  app: INPUTS
run: {exit: 42}
