# linkspec fuzz found: y.o:.text and main.o:.text.fn2 were folded, though both addresses are taken
title: Sections are folded only on request, and only if bytes, targets and unwind data are equal
rule: icf.folds-equals
needs: [--icf=all, --icf=safe]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      .pushsection .data; .byte 0; 1: .quad fn1; .popsection; mov 1b(%rip),%rax
      ret
    .section .text.fn2,"ax",@progbits; .globl fn2; .type fn2,@function
    fn2: mov $'z',%eax; ret; .size fn2,.-fn2
  y.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'z',%eax; ret; .size fn1,.-fn1
  x.s: |
    .globl use_x; .type use_x,@function; use_x:
      mov fn2@GOTPCREL(%rip),%r9; mov %r9,%rax
      ret
link:
  app: --icf=all --icf=safe main.o y.o x.o
