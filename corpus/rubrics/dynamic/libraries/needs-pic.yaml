title: Code that holds a 32-bit address cannot go into a library
rule: relocation.needs-pic
arch: [x86_64]
cflags: -fno-pic
vary:
  names: [level, compute]
  numbers:
    A: 1000000..499999999
    LIBRARY_CONSTANT: 1000000..499999999
sources:
  lib.c: |
    int level = A;
    int *compute(void) { return &level; }
    const int unused_library_constant = LIBRARY_CONSTANT;
link:
  libpart.so: -shared lib.o
expect:
  libpart.so:
    error: {kind: needs-pic}
