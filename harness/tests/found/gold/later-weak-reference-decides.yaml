# linkspec fuzz found: app: fn2 is imported weakly, though a reference to it is strong
title: An import is weak exactly if every reference to it is weak
rule: import.weak-stays-weak
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      call fn2@PLT
      ret
  a.s: |
    .text; .globl fn2; .type fn2,@function
    fn2: mov $'b',%eax; ret; .size fn2,.-fn2
  d.s: |
    .weak fn2
    .globl use_d; .type use_d,@function; use_d:
      call fn2@PLT
      ret
link:
  liba.so: -shared a.o
  app: main.o liba.so d.o
