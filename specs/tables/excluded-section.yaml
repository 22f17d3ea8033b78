title: A section that is marked for exclusion does not reach a program
rule: table.sections
cflags: -Wa,--noexecstack
sources:
  main.c: "int main(void) { return 42; }"
  notes.s: '.section .for_the_linker, "e", %progbits; .ascii "leave-me-out"'
expect:
  app:
    lacks: leave-me-out
run:
  exit: 42
