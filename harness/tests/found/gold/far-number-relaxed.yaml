# linkspec fuzz found: main.o:.text+0x3 lea rax, [rip + abs2] (R_X86_64_REX_GOTPCRELX)
title: A value that does not fit its field is an error
rule: relocation.overflow
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov abs2@GOTPCREL(%rip),%rax
      ret
  b.s: |
    .globl abs2; .set abs2,-0x80000001
link:
  app: main.o b.o
