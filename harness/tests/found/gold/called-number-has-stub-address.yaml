# linkspec fuzz found: main.o:.data+0x1 abs2 (R_X86_64_64)
title: A relocated field holds what its type's formula gives for the symbol and the addend
rule: relocation.value
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      jmp 1f; call abs2; 1:
      ret
    .data; .globl var1; .type var1,@object
    var1: .byte 'b'; .quad abs2; .size var1,.-var1
  a.s: |
    .globl abs2; .set abs2,0x1
link:
  libmain.so: -shared main.o a.o
