title: A strong definition replaces an earlier weak one
rule: resolution.strong-beats-weak
vary:
  names: [level]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int level(void);
    int main(void) { return level() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    __attribute__((weak)) int level(void) { return B; }
  b.c: |
    int level(void) { return A; }
run: {exit: 42}
