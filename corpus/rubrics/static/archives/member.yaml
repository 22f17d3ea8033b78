title: A member that defines a needed name is taken
rule: archive.needed-member
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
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
link:
  libparts.a: a.o
  app: main.o libparts.a
run: {exit: 42}
