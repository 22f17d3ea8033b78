title: Two weak definitions do not clash, and one serves everybody
rule: resolution.weak-vs-weak
vary:
  names: [level, first, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int level(void), first(void), second(void);
    int main(void) { return level() == first() && level() == second() ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    __attribute__((weak)) int level(void) { return A; }
    int first(void) { return level(); }
  b.c: |
    __attribute__((weak)) int level(void) { return B; }
    int second(void) { return level(); }
run: {exit: 42}
