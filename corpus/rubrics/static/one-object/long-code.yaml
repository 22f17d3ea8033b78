title: Code that is longer than a page is loaded whole
rule: layout.contents
runtime: none
vary:
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
    LENGTH: 9000..12000
sources:
  only.S: |
    #include "linkspec-cpu.h"
    .globl _start
    _start:
      .rept LENGTH; nop; .endr
      exit_with A
    .section .note.GNU-stack, "", @progbits
run: {exit: STATUS}
