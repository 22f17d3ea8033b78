title: Weak bounds enclose nothing when no section of the name is left
rule: layout.start-stop
cflags: -Wa,--noexecstack -fPIC
matrix:
  - never-there: {}
    in-dropped-group: {ENTRY: '.section hooks, "awG", %progbits, twin, comdat; .long 1'}
sources:
  main.c: |
    extern int __start_hooks[] __attribute__((weak)), __stop_hooks[] __attribute__((weak));
    int main(void) { return 42 + (__stop_hooks - __start_hooks); }
  kept.s: '.section .data.twin, "awG", %progbits, twin, comdat; .long 0'
  dropped.s: '.section .data.twin, "awG", %progbits, twin, comdat; .long 0; ENTRY'
link:
  app: -pie main.o kept.o dropped.o kept.o
run:
  exit: 42
