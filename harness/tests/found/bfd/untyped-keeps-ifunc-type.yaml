# linkspec fuzz found: main.o:.text+0x3 mov rax, qword ptr [rip + fn1] (R_X86_64_REX_GOTPCRELX)
title: A GOT slot comes to hold the address of the definition that the loader finds first
rule: got.slot
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov fn1@GOTPCREL(%rip),%rax
      ret
    .text; .weak fn1; .type fn1,@gnu_indirect_function
    fn1: lea 1f(%rip),%rax; ret; 1: mov $'b',%eax; ret; .size fn1,.-fn1
  z.s: |
    .text; .globl fn1
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
link:
  app: main.o z.o
