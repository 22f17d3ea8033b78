# linkspec fuzz found: a.o:.text+0x3 lea rax, [rip + var2] (R_X86_64_REX_GOTPCRELX)
title: A global definition replaces a weak one, in any order
rule: resolution.strong-beats-weak
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .data; .globl var2; .type var2,@object
    var2: .byte 'd'; .size var2,.-var2
  a.s: |
    .globl use_a; .type use_a,@function; use_a:
      mov var2@GOTPCREL(%rip),%rax
      ret
    .section .rodata.cst8,"aM",@progbits,8; .weak var2; .type var2,@object
    var2: .quad 'e'; .size var2,.-var2
link:
  app: main.o a.o
