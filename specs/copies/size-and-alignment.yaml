title: A copy is as large and as aligned as the library's variable
rule: relocation.copy
matrix:
  - data: {}
    constant: {CONST: const}
sources:
  lib.c: |
    CONST char small = 1;
    CONST char wide[1000] __attribute__((aligned(256))) = {[999] = 40};
    CONST char last = 1;
  main.c: |
    extern CONST char small, wide[], last;
    int main(void) { volatile unsigned long at = (unsigned long)wide; return at % 256 ? 1 : small + wide[999] + last; }
link:
  libwide.so: -shared lib.o
  app: main.o libwide.so
run:
  exit: 42
