# linkspec fuzz found: app: fn1 is imported strongly, though every reference to it is weak
title: An import is weak exactly if every reference to it is weak
rule: import.weak-stays-weak
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .weak fn1
    .globl main; .type main,@function; main:
      call fn1@PLT
      ret
  a.s: |
    .globl use_a; .type use_a,@function; use_a:
      call fn1@PLT
      ret
  b.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'b',%eax; ret; .size fn1,.-fn1
link:
  libb.so: -shared b.o
  liba.so: -shared a.o
  app: liba.so main.o libb.so
