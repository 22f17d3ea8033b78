# linkspec fuzz found: liba.so: no FDE describes fn3 in a.o at 0x12b4
title: Each live function keeps its unwind record, and the record points at it
rule: unwind.frames
needs: [--icf=all]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .text; .globl fn3; .type fn3,@function
    fn3: mov $'z',%eax; ret; .size fn3,.-fn3
    .section .text.fn1,"ax",@progbits; .globl fn1; .type fn1,@function
    fn1: .cfi_startproc; mov $'z',%eax; ret; .cfi_endproc; .size fn1,.-fn1
link:
  liba.so: -shared --icf=all a.o
  app: main.o liba.so
