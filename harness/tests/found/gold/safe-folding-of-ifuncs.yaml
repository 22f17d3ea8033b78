# linkspec fuzz found: b.o:.text and main.o:.text.fn2 were folded, though both addresses are taken
title: Sections are folded only on request, and only if bytes, targets and unwind data are equal
rule: icf.folds-equals
needs: [--icf=safe]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov $fn3,%rax
      ret
    .section .text.fn2,"ax",@progbits; .globl fn2; .type fn2,@gnu_indirect_function
    fn2: lea 1f(%rip),%rax; ret; 1: mov $'z',%eax; ret; .size fn2,.-fn2
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'z',%eax; ret; mov fn2@GOTPCREL(%rip),%r9; mov %r9,%rax; .size fn1,.-fn1
  b.s: |
    .text; .globl fn3; .type fn3,@gnu_indirect_function
    fn3: lea 1f(%rip),%rax; ret; 1: mov $'z',%eax; ret; .size fn3,.-fn3
link:
  app: --icf=safe main.o b.o
