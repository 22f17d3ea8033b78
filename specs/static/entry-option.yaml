title: "-e picks the entry point, which in a static program is the symbol's value"
rule: structure.entry
runtime: none
sources:
  start.S: |
    #include "linkspec-cpu.h"
    .globl _start, other
    .type _start, %function; .type other, %function
    _start: exit_with 1
    other: exit_with 2
    .section .note.GNU-stack, "", %progbits
link:
  app: -e other start.o
expect:
  app:
    header: {entry: other}
run:
  exit: 2
