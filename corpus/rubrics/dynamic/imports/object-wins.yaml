title: An object's definition beats a library's
rule: resolution.object-beats-library
arch: [x86_64]
vary:
  names: [first, second]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int first(void), second(void);
    int main(void) { return first() == C && second() == B ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  own.c: |
    int first(void) { return C; }
  lib.c: |
    int first(void) { return A; }
    int second(void) { return B; }
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so own.o
run: {exit: 42}
