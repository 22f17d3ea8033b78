title: Each library is listed in DT_NEEDED, in order
rule: library.needed
arch: [x86_64]
vary:
  names: [first, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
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
link:
  libone.so: -shared a.o
  libtwo.so: -shared b.o
  # This is neither the order of their names nor the order in which main.o uses them.
  app: -pie main.o libtwo.so libone.so
expect:
  app:
    needed: [libtwo.so, libone.so]
run: {exit: 42}
