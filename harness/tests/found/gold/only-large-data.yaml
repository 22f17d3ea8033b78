# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
needs: [--gc-sections]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov var1@GOTPCREL(%rip),%rax
      ret
    .section .ldata,"awl",@progbits; .globl var1; .type var1,@object
    var1: .byte 'a'; .size var1,.-var1
link:
  app: --gc-sections main.o
