# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .text; .globl fn2; .type fn2,@function
    fn2: mov $'z',%eax; ret; mov var2@GOTPCREL(%rip),%rax; .size fn2,.-fn2
    .section .text,"axG",@progbits,shared,comdat; .globl fn1; .type fn1,@function
    fn1: mov $'z',%eax; ret; .size fn1,.-fn1
  y.s: |
    .section .data,"awG",@progbits,shared,comdat; .globl var2; .type var2,@object
    var2: .byte 'd'; .size var2,.-var2
link:
  libmain.so: -shared main.o y.o
