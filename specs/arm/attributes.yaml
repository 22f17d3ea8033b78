title: The build attributes of an output cover the newest architecture among its inputs
rule: table.attributes
arch: arm
runtime: none
matrix:
  - program:
      run: {exit: 42}
    partial:
      KIND: -r
      expect: {app: {sections: {.ARM.attributes: present}}}
sources:
  old.s: |
    .syntax unified; .arch armv5te; .arm
    .globl _start; .type _start, %function
    _start: bl answer; mov r7, 1; svc 0
    .section .note.GNU-stack, "", %progbits
  new.s: |
    .syntax unified; .arch armv7-a; .arm
    .globl answer; .type answer, %function
    answer: movw r0, 42; bx lr
    .section .note.GNU-stack, "", %progbits
link:
  app: KIND old.o new.o
