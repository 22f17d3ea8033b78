# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov var1@GOTPCREL(%rip),%rax
      ret
    .section .mixed,"aw",@nobits,unique,1; .zero 8
    .section .mixed,"aw",@progbits,unique,2; .string "bytes h"
  b.s: |
    .section .tdata,"awT",@progbits; .balign 4096; .globl tls1; .type tls1,@tls_object
    tls1: .byte 'a'; .size tls1,.-tls1
    .data; .globl var1; .type var1,@object
    var1: .byte 'c'; .size var1,.-var1
link:
  app: main.o b.o
