# linkspec fuzz found: app: main.o:.data+0x0 abs1 (R_X86_64_64)
title: A library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names
rule: relocation.copy
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      .pushsection .data; .balign 8; 1: .quad abs1; .popsection; mov 1b(%rip),%rax
      ret
  d.s: |
    .globl abs1; .set abs1,0x1
link:
  libd.so: -shared d.o
  app: main.o libd.so
