title: One object with no relocation becomes a program that runs
rule: layout.contents
arch: [x86_64]
runtime: none
vary:
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
sources:
  only.s: |
    .globl _start
    _start:
      mov $A, %edi
      mov $231, %eax
      syscall
    .section .note.GNU-stack, "", @progbits
run: {exit: STATUS}
