title: Two weak definitions do not clash, and one serves everybody
rule: resolution.weak-vs-weak
vary:
  names: [level, other]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int level(void), other(void);
    int main(void) { return level() == other() ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    __attribute__((weak)) int level(void) { return A; }
  b.c: |
    __attribute__((weak)) int level(void) { return B; }
    int other(void) { return level(); }
run: {exit: 42}
