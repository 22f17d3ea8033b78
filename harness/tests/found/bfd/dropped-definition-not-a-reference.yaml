# linkspec fuzz found: main.o:.text+0x3 mov rax, qword ptr [rip + var2] (R_X86_64_REX_GOTPCRELX)
title: A GOT slot comes to hold the address of the definition that the loader finds first
rule: got.slot
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov var2@GOTPCREL(%rip),%rax
      ret
    .section .text,"axG",@progbits,shared,comdat; .globl fn1; .type fn1,@function
    fn1: mov $'z',%eax; ret; .size fn1,.-fn1
  y.s: |
    .section .data,"awG",@progbits,shared,comdat; .globl var2; .type var2,@object
    var2: .byte 'd'; .size var2,.-var2
link:
  libmain.so: -shared main.o y.o
