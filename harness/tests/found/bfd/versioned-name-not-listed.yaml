# linkspec fuzz found: libd.so: d.o:.text+0x1 call fn1 (R_X86_64_PLT32)
title: A library reaches its own default-visibility globals through the loader, which may choose another module's
rule: export.preemptible
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  d.s: |
    .globl use_d; .type use_d,@function; use_d:
      call fn1@PLT
      ret
    .text; .globl fn1_V1; .symver fn1_V1,fn1@@V1,remove; .type fn1_V1,@function
    fn1_V1: mov $'a',%eax; ret; .size fn1_V1,.-fn1_V1
  libd.map: |
    V1 { }; V2 { };
  libd.list: |
    { fn1; };
link:
  libd.so: -shared --version-script=libd.map --dynamic-list=libd.list d.o
  app: main.o libd.so
