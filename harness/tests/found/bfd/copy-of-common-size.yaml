# linkspec fuzz found: app: no copy relocation fills the copy of var1 in liba.so at 0x403000
title: A library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names
rule: relocation.copy
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .data; .weak var1; .type var1,@object
    var1: .byte 'b'; .size var1,.-var1
  b.s: |
    .comm var1,1,1
link:
  liba.so: -shared a.o
  app: main.o liba.so b.o
