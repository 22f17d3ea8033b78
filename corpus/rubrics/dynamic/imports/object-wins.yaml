title: An object's definition beats a library's
rule: resolution.object-beats-library
arch: [x86_64]
vary:
  names: [first, second, third]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    D: 1000000..499999999
    E: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int first(void), second(void), third(void);
    int main(void) { return first() == C && second() == B && third() == E ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  before.c: |
    int third(void) { return E; }
  after.c: |
    int first(void) { return C; }
  lib.c: |
    int first(void) { return A; }
    int second(void) { return B; }
    int third(void) { return D; }
link:
  libpart.so: -shared lib.o
  app: -pie main.o before.o libpart.so after.o
run: {exit: 42}
