title: A pointer in a library's data moves with the library
rule: relocation.moves-with-base
arch: [x86_64]
vary:
  names: [level, place, compute]
  numbers:
    A: 1000000..499999999
    LIBRARY_CONSTANT: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    static int level = A;
    static int *place = &level;
    int compute(void) { return *place; }
    const int unused_library_constant = LIBRARY_CONSTANT;
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
run: {exit: 42}
