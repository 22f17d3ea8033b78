# linkspec fuzz found: app: the dynamic symbol fn2 does not give 0x1360 as its address
title: A symbol has one address, however it is reached
rule: relocation.one-address
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      .pushsection .rodata; 1: .quad fn2-.; .popsection; lea 1b(%rip),%rax; add (%rax),%rax
      ret
  b.s: |
    .text; .globl fn2; .type fn2,@function
    fn2: mov $'c',%eax; ret; .size fn2,.-fn2
link:
  libb.so: -shared b.o
  app: -pie main.o libb.so
