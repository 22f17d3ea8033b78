title: A member is not taken for a name that an object has defined
rule: archive.needed-member
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int compute(void) { return A; }
  b.c: |
    int compute(void) { return B; }
link:
  libparts.a: b.o
  app: main.o a.o libparts.a
run: {exit: 42}
