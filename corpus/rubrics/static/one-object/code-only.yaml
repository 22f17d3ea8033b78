title: A program may have code and nothing else
rule: load.behaviour
runtime: none
vary:
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
sources:
  only.S: |
    #include "linkspec-cpu.h"
    .globl _start
    .type _start, %function
    _start:
      exit_with A
    .section .note.GNU-stack, "", %progbits
run: {exit: STATUS}
