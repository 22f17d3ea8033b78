title: A static variable does not hide a global of its name from other objects
rule: resolution.local-stays-local
vary:
  names: [level, first, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  a.c: |
    static int level = A;
    int first(void) { return level; }
  main.c: |
    extern int level;
    int first(void), second(void);
    int main(void) { return first() == A && level == B && second() == C ? 42 : 1; }
    const int unused_constant = CONSTANT;
  b.c: |
    int level = B;
  c.c: |
    static int level = C;
    int second(void) { return level; }
run: {exit: 42}
