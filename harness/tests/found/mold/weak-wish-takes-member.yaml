# linkspec fuzz found: app: liby.a(y.o) was taken, but nothing needs it
title: An archive gives the members that define a name that is still undefined, and no others
rule: archive.needed-member
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  y.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'b',%eax; ret; .size fn1,.-fn1
  u.s: |
    .weak fn1
    .globl use_u; .type use_u,@function; use_u:
      call fn1@PLT
      ret
link:
  libu.so: -shared u.o
  liby.a: y.o
  app: main.o liby.a libu.so
