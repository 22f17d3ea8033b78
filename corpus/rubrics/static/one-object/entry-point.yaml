title: A program starts at _start, wherever that is
rule: structure.entry
runtime: none
vary:
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
    LENGTH: 10..200
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  only.S: |
    #include "linkspec-cpu.h"
    .globl _start
    .type _start, %function
      .rept LENGTH; trap; .endr
    _start:
      exit_with A
    .section .rodata
    .globl unused_constant
    unused_constant: .long CONSTANT
    .data
    .globl unused_variable
    unused_variable: .long VARIABLE
    .section .note.GNU-stack, "", %progbits
run: {exit: STATUS}
