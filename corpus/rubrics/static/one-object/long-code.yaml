title: Code that is longer than a page is loaded whole
rule: layout.contents
arch: [x86_64]
runtime: none
vary:
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
    LENGTH: 9000..12000
sources:
  only.s: |
    .globl _start
    _start:
      jmp 1f
      .fill LENGTH, 1, 0xcc
    1:
      mov $A, %edi
      mov $231, %eax
      syscall
    .section .note.GNU-stack, "", @progbits
run: {exit: STATUS}
