title: A strong definition stays when a weak one follows
rule: resolution.strong-beats-weak
vary:
  names: [level, unrivalled]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  # `unrivalled` has no strong definition, so that ignoring weak ones does not pass.
  main.c: |
    int level(void), unrivalled(void);
    int main(void) { return level() == A && unrivalled() == C ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int level(void) { return A; }
  b.c: |
    __attribute__((weak)) int level(void) { return B; }
    __attribute__((weak)) int unrivalled(void) { return C; }
run: {exit: 42}
