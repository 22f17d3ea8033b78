# linkspec fuzz found: app: the IFUNC fn1 is exported as a plain function at 0x401022, which does not lead to its choice
title: A reference to an IFUNC leads to what its resolver returns
rule: relocation.ifunc
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .text; .weak fn1; .type fn1,@gnu_indirect_function
    fn1: lea 1f(%rip),%rax; ret; 1: mov $'d',%eax; ret; .size fn1,.-fn1
  b.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'c',%eax; ret; .size fn1,.-fn1
link:
  libb.so: -shared b.o
  app: libb.so main.o a.o
