# linkspec fuzz found: app: main.o:.text+0x6 call fn1 (R_X86_64_PLT32)
title: A reference to an IFUNC leads to what its resolver returns
rule: relocation.ifunc
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .symver fn1_of_V2,fn1@V2; .symver fn1_of_V1,fn1@V1
    .globl main; .type main,@function; main:
      call fn1_of_V2@PLT
      call fn1_of_V1@PLT
      ret
  a.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
  b.s: |
    .text; .globl fn1_V1; .symver fn1_V1,fn1@@V1,remove; .type fn1_V1,@gnu_indirect_function
    fn1_V1: lea 1f(%rip),%rax; ret; 1: mov $'d',%eax; ret; .size fn1_V1,.-fn1_V1
  e.s: |
    .text; .globl fn1_V2; .symver fn1_V2,fn1@@V2,remove; .type fn1_V2,@function
    fn1_V2: mov $'c',%eax; ret; .size fn1_V2,.-fn1_V2
  libe.map: |
    V1 { }; V2 { };
  libb.map: |
    V1 { }; V2 { };
link:
  libe.so: -shared --version-script=libe.map e.o
  libb.so: -shared --version-script=libb.map b.o
  liba.so: -shared a.o
  app: liba.so libb.so main.o libe.so
