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
  main.c: |
    int *compute(void);
    int main(void) { return *compute() == A ? 42 : 1; }
  lib.c: |
    int level = A;
    int *compute(void) { return &level; }
    const int unused_library_constant = LIBRARY_CONSTANT;
link:
  # A linker that refuses the object everywhere does not know the rule.
  app: main.o lib.o
  libpart.so: -shared lib.o
expect:
  libpart.so:
    error: {kind: needs-pic}
