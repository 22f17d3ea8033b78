title: A link in which each function is defined once is accepted
rule: link.sound-link-succeeds
vary:
  names: [first, second, third]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int first(void), second(void);
    int main(void) { return first() == A && second() == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int first(void) { return A; }
  b.c: |
    int second(void) { return B; }
    int third(void) { return C; }
run: {exit: 42}
