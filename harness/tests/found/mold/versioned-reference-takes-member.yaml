# linkspec fuzz found: app: liba.a(a.o) was taken, but nothing needs it
title: An archive gives the members that define a name that is still undefined, and no others
rule: archive.needed-member
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'c',%eax; ret; .size fn1,.-fn1
  e.s: |
    .globl use_e; .type use_e,@function; use_e:
      call fn1@PLT
      ret
  h.s: |
    .text; .globl fn1_V1; .symver fn1_V1,fn1@@V1,remove; .type fn1_V1,@function
    fn1_V1: mov $'b',%eax; ret; .size fn1_V1,.-fn1_V1
  libh.map: |
    V1 { }; V2 { };
link:
  libh.so: -shared --version-script=libh.map h.o
  libe.so: -shared e.o libh.so
  liba.a: a.o
  app: main.o liba.a libe.so libh.so
