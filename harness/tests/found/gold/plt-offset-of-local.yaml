# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  y.s: |
    .globl use_y; .type use_y,@function; use_y:
      lea _GLOBAL_OFFSET_TABLE_(%rip),%rcx; movabs $fn1@PLTOFF,%rax; add %rcx,%rax; call *%rax
      ret
    .text; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
link:
  app: main.o y.o
