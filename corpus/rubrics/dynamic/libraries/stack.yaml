title: A library does not ask for an executable stack
rule: structure.stack
arch: [x86_64]
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
    LIBRARY_CONSTANT: 1000000..499999999
    LIBRARY_VARIABLE: 1000000..499999999
sources:
  lib.c: |
    int compute(void) { return A; }
    const int unused_library_constant = LIBRARY_CONSTANT;
    int unused_library_variable = LIBRARY_VARIABLE;
link:
  libpart.so: -shared lib.o
expect:
  libpart.so:
    exports: {compute: true}
