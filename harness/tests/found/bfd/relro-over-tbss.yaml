# linkspec fuzz found: RELRO covers 0x403000, which is not mapped
title: RELRO makes read-only what is constant after relocation, and nothing else
rule: structure.relro
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .section .tdata,"awT",@progbits; .globl tls1; .type tls1,@tls_object
    tls1: .byte 'a'; .size tls1,.-tls1
    .section .tbss,"awT",@nobits; .balign 8192; .globl tls2; .type tls2,@tls_object
    tls2: .zero 1; .size tls2,.-tls2
link:
  app: main.o a.o
