title: One object that has its own _start is a whole program
rule: structure.entry
arch: [x86_64]
runtime: none
sources:
  hello.s: |
    .section .rodata
    text: .ascii "hello\n"
    .text
    ud2  # A program does not start at its first byte.
    .globl _start
    _start:
      mov $1, %eax  # write
      mov $1, %edi
      lea text(%rip), %rsi
      mov $6, %edx
      syscall
      mov $231, %eax  # exit_group
      xor %edi, %edi
      syscall
    .section .note.GNU-stack, "", @progbits
run:
  exit: 0
  stdout: |
    hello
