title: The entry point is kept, though nothing calls it
rule: lto.visible
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
runtime: none
sources:
  begin.c: 'void begin(void) { __asm__ volatile("syscall" : : "a"(60), "D"(42)); }'
link:
  app: -e begin begin.o
run: {exit: 42}
