# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      .reloc ., R_X86_64_NONE, fn1; nop
      ret
  b.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
link:
  libb.so: -shared b.o
  app: main.o libb.so
