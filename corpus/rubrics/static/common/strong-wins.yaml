title: An initialised definition beats COMMON ones, before it and after it
rule: resolution.strong-beats-common
cflags: -fcommon
vary:
  names: [level, other, unrivalled]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  # `unrivalled` has no other definition, so that ignoring COMMON symbols does not pass.
  main.c: |
    int level, unrivalled;
    int other(void);
    int main(void) { return level == A && other() == A && !unrivalled ? 42 : 1; }
    const int unused_constant = CONSTANT;
  a.c: |
    int level = A;
  b.c: |
    int level;
    int other(void) { return level; }
run: {exit: 42}
