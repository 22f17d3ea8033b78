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
    .section .tdata,"awT",@progbits; .balign 65536; .globl tls1; .type tls1,@tls_object
    tls1: .byte 'b'; .size tls1,.-tls1
  v.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'d',%eax; ret; call *fn2@GOTPCREL(%rip); .size fn1,.-fn1
  u.s: |
    .text; .globl fn2; .type fn2,@function
    fn2: mov $'e',%eax; ret; .size fn2,.-fn2
link:
  app: main.o y.o v.o u.o
