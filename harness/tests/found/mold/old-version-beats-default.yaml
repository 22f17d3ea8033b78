# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .symver fn1_of_V2,fn1@V2
    .globl main; .type main,@function; main:
      call fn1@PLT
      call fn1_of_V2@PLT
      ret
  z.s: |
    .text; .weak fn1_V2; .symver fn1_V2,fn1@@V2,remove; .type fn1_V2,@function
    fn1_V2: mov $'b',%eax; ret; .size fn1_V2,.-fn1_V2
  y.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'c',%eax; ret; .size fn1,.-fn1
  libz.map: |
    V1 { }; V2 { };
link:
  liby.so: -shared y.o
  libz.so: -shared --version-script=libz.map z.o
  app: main.o libz.so liby.so
