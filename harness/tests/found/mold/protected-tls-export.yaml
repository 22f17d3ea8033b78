# linkspec fuzz found: libb.so: the export tls2 has visibility DEFAULT, not PROTECTED
title: An export has its definition's address, size, type and binding
rule: export.attributes
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  b.s: |
    .section .tdata,"awT",@progbits; .globl tls2; .protected tls2; .type tls2,@tls_object
    tls2: .byte 'a'; .size tls2,.-tls2
link:
  libb.so: -shared b.o
  app: main.o libb.so
