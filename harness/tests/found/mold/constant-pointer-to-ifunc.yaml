# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
needs: [-z text]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .text; .globl fn2; .type fn2,@gnu_indirect_function
    fn2: lea 1f(%rip),%rax; ret; 1: mov $'a',%eax; ret; .size fn2,.-fn2
  a.s: |
    .globl use_a; .type use_a,@function; use_a:
      .pushsection .rodata; .balign 8; 1: .quad fn2; .popsection; mov 1b(%rip),%rax
      ret
link:
  app: -z text main.o a.o
