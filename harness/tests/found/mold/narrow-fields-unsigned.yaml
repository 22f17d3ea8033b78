# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov $abs2,%ax
      ret
  z.s: |
    .globl abs2; .set abs2,-0x1
link:
  app: main.o z.o
