title: An initialised definition beats COMMON ones, before it and after it
rule: resolution.strong-beats-common
cflags: -fcommon
vary:
  names: [level, other]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    int level;
    int other(void);
    int main(void) { return level == A && other() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
  a.c: |
    int level = A;
  b.c: |
    int level;
    int other(void) { return level; }
run: {exit: 42}
