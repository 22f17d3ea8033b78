title: A weak variable loses even for the code of its own object
rule: resolution.strong-beats-weak
vary:
  names: [level, unrivalled]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    D: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  # `unrivalled` has no strong definition, so that ignoring weak ones does not pass.
  main.c: |
    __attribute__((weak)) int level = B, unrivalled = D;
    int main(void) { return level == A && unrivalled == D ? 42 : 1; }
    const int unused_constant = CONSTANT;
  a.c: |
    int level = A;
  b.c: |
    __attribute__((weak)) int level = C;
run: {exit: 42}
