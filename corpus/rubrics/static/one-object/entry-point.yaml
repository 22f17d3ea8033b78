title: A program starts at _start, wherever that is
rule: structure.entry
arch: [x86_64]
runtime: none
vary:
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
    LENGTH: 10..200
sources:
  only.s: |
    .globl _start
      .fill LENGTH, 1, 0xcc
    _start:
      mov $A, %edi
      mov $231, %eax
      syscall
    .section .note.GNU-stack, "", @progbits
run: {exit: STATUS}
