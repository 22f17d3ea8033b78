# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      .reloc ., R_X86_64_NONE, fn2; nop
      ret
  a.s: |
    .text; .globl fn2; .type fn2,@gnu_indirect_function
    fn2: lea 1f(%rip),%rax; ret; 1: mov $'a',%eax; ret; .size fn2,.-fn2
link:
  app: main.o a.o
