# linkspec fuzz found: fn1 has 2 addresses
title: A symbol has one address, however it is reached
rule: relocation.one-address
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      lea fn1(%rip),%rax
      xor %eax,%eax; add fn1@GOTPCREL(%rip),%rax
      ret
    .text; .globl fn1; .type fn1,@gnu_indirect_function
    fn1: lea 1f(%rip),%rax; ret; 1: mov $'a',%eax; ret; .size fn1,.-fn1
link:
  app: main.o
