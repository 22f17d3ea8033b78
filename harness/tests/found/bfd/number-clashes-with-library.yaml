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
    .globl abs1; .set abs1,0x1
  b.s: |
    .globl abs1; .set abs1,0x2
link:
  liba.so: -shared a.o
  app: main.o liba.so b.o
