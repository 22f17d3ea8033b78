# linkspec fuzz found: app: no copy relocation fills the copy of abs1 in libf.so at 0x404000
title: A library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names
rule: relocation.copy
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      .pushsection .rodata; .balign 8; 1: .quad abs1; .popsection; mov 1b(%rip),%rax
      ret
  f.s: |
    .globl abs1; .set abs1,0x1
  g.s: |
    .globl abs1; .set abs1,0x1
link:
  libg.so: -shared g.o
  libf.so: -shared f.o
  app: main.o libf.so libg.so
