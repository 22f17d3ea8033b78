title: A link in which each variable is defined once is accepted
rule: link.sound-link-succeeds
vary:
  names: [first, second, third]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    extern int first, second;
    int main(void) { return first == A && second == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
  a.c: |
    int first = A;
  b.c: |
    int second = B;
    int third = C;
run: {exit: 42}
