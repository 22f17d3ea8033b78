title: A program starts at _start, wherever that is
rule: structure.entry
runtime: none
vary:
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
    LENGTH: 10..200
sources:
  only.S: |
    #include "linkspec-cpu.h"
    .globl _start
      .rept LENGTH; trap; .endr
    _start:
      exit_with A
    .section .note.GNU-stack, "", @progbits
run: {exit: STATUS}
