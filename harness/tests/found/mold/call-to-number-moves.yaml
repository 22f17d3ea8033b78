# linkspec fuzz found: main.o:.text+0x3 call 1 (R_X86_64_PLT32)
title: An absolute symbol has the same value wherever its module is loaded
rule: relocation.absolute-stays
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      jmp 1f; call abs2; 1:
      ret
  a.s: |
    .globl abs2; .set abs2,0x1
link:
  app: -pie main.o a.o
