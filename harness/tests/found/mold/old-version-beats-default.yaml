# linkspec fuzz found: app: fn1@V1 is demanded of libb.so, not of liba.so
title: An import records the version that it was linked against
rule: version.import
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .symver fn1_of_V1,fn1@V1
    .globl main; .type main,@function; main:
      call fn1_of_V1@PLT
      ret
  a.s: |
    .text; .globl fn1_V1; .symver fn1_V1,fn1@@V1,remove; .type fn1_V1,@function
    fn1_V1: mov $'a',%eax; ret; .size fn1_V1,.-fn1_V1
  b.s: |
    .text; .globl fn1_V1; .symver fn1_V1,fn1@V1,remove; .type fn1_V1,@function
    fn1_V1: mov $'b',%eax; ret; .size fn1_V1,.-fn1_V1
  libb.map: |
    V1 { }; V2 { };
  liba.map: |
    V1 { }; V2 { };
link:
  libb.so: -shared --version-script=libb.map b.o
  liba.so: -shared --version-script=liba.map a.o
  app: main.o liba.so libb.so
