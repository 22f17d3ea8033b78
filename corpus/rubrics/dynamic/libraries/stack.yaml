title: A library does not ask for an executable stack
rule: structure.stack
arch: [x86_64]
vary:
  names: [compute]
  numbers:
    A: 1000000..499999999
sources:
  lib.c: |
    int compute(void) { return A; }
link:
  libpart.so: -shared lib.o
expect:
  libpart.so:
    exports: {compute: true}
