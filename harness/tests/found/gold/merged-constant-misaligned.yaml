# linkspec fuzz found: b.o:.rodata.cst8+0x40 is at 0x400310, which is no multiple of 64
title: A section is loaded at a multiple of its alignment
rule: layout.alignment
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  b.s: |
    .section .rodata.cst8,"aM",@progbits,8; .globl var2; .type var2,@object
    var2: .quad 'b'; .size var2,.-var2
    .section .rodata.cst8,"aM",@progbits,8; .balign 64; 1: .quad 77; .data; .ascii "points e"; .quad 1b
link:
  app: main.o b.o
