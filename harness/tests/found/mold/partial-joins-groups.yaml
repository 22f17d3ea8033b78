# linkspec fuzz found: partial.o: main.o:.text has left its group fn1
title: The output of -r means in a later link what its inputs would have meant
rule: partial.keeps-meaning
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .section .text,"axG",@progbits,fn1,comdat; .globl fn1; .type fn1,@function
    fn1: mov $'b',%eax; ret; .size fn1,.-fn1
    .section .text,"axG",@progbits,shared,comdat; .globl fn2; .type fn2,@function
    fn2: mov $'e',%eax; ret; .size fn2,.-fn2
link:
  partial.o: -r main.o
  app: partial.o
