# linkspec fuzz found: fn2 has 2 addresses
title: A symbol has one address, however it is reached
rule: relocation.one-address
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .text; .globl fn2; .type fn2,@gnu_indirect_function
    fn2: lea 1f(%rip),%rax; ret; 1: mov $'a',%eax; ret; .pushsection .data; .byte 0; 1: .quad fn2; .popsection; mov 1b(%rip),%rax; .size fn2,.-fn2
  z.s: |
    .globl use_z; .type use_z,@function; use_z:
      lea fn2(%rip),%rax
      ret
link:
  app: -pie main.o z.o
