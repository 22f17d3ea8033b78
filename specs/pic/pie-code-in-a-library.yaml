title: Code that reaches an exported variable directly cannot go into a shared library
rule: relocation.needs-pic
arch: [x86_64]
sources:
  lib.c:
    cflags: -fPIE
    text: |
      int counter = 1;
      int get(void) { return counter; }
link:
  libget.so: -shared lib.o
expect:
  lib.o:
    relocations:
      - {type: R_X86_64_PC32, symbol: counter}
  libget.so:
    error: {kind: needs-pic, symbol: counter}
