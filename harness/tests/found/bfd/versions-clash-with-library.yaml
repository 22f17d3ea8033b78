# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .text; .globl fn2_V1; .symver fn2_V1,fn2@@V1,remove; .type fn2_V1,@function
    fn2_V1: mov $'d',%eax; ret; .size fn2_V1,.-fn2_V1
  b.s: |
    .text; .globl fn2_V1; .symver fn2_V1,fn2@V1,remove; .type fn2_V1,@function
    fn2_V1: mov $'e',%eax; ret; .size fn2_V1,.-fn2_V1
    .text; .globl fn2_V2; .symver fn2_V2,fn2@@V2,remove; .type fn2_V2,@function
    fn2_V2: mov $'f',%eax; ret; .size fn2_V2,.-fn2_V2
  liba.map: |
    V1 { }; V2 { };
link:
  liba.so: -shared --version-script=liba.map a.o
  app: main.o liba.so b.o
