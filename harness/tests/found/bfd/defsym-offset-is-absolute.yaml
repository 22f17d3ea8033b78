# linkspec fuzz found: x.o:.data+0x1 var3 (R_X86_64_64)
title: An address stored in a position-independent module has the load base added, once
rule: relocation.moves-with-base
needs: [--defsym=var3=var1+1]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  z.s: |
    .data; .globl var1; .type var1,@object
    var1: .byte 'c'; .size var1,.-var1
  x.s: |
    .data; .balign 8192; .globl var3; .type var3,@object
    var3: .byte 'a'; .quad var3; .size var3,.-var3
link:
  app: -pie --defsym=var3=var1+1 main.o z.o x.o
