# linkspec fuzz found: app: no copy relocation fills the copy of abs2 in libb.so at 0x403000
title: A library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names
rule: relocation.copy
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov $abs2,%rax
      ret
  b.s: |
    .globl abs2; .set abs2,0x1
link:
  libb.so: -shared b.o
  app: main.o libb.so
