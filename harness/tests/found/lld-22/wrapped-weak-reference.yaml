# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
needs: [--wrap=fn1]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .weak fn1
    .globl main; .type main,@function; main:
      call fn1@PLT
      ret
  a.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
link:
  app: --wrap=fn1 main.o a.o
