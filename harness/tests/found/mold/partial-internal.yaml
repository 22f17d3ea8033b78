# linkspec fuzz found: partial.o: tls1 has visibility DEFAULT, not INTERNAL
title: The output of -r means in a later link what its inputs would have meant
rule: partial.keeps-meaning
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .section .tdata,"awT",@progbits; .globl tls1; .internal tls1; .type tls1,@tls_object
    tls1: .byte 'a'; .size tls1,.-tls1
link:
  partial.o: -r main.o
  app: partial.o
