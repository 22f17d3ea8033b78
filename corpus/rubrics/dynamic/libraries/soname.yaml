title: A program asks for a library by its soname
rule: library.soname
arch: [x86_64]
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
    LIBRARY_CONSTANT: 1000000..499999999
    LIBRARY_VARIABLE: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  lib.c: |
    int compute(void) { return A; }
    const int unused_library_constant = LIBRARY_CONSTANT;
    int unused_library_variable = LIBRARY_VARIABLE;
link:
  libpart.so: -shared -soname libpart.so.1 lib.o
  app: -pie main.o libpart.so
expect:
  libpart.so:
    dynamic: {soname: libpart.so.1}
  app:
    dynamic: {needed: libpart.so.1}
run:
  exit: 42
  replace: {libpart.so.1: libpart.so}
