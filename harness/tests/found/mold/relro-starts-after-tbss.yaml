# linkspec fuzz found: libb.so: the dynamic section at 0x22f0 stays writable after relocation
title: RELRO makes read-only what is constant after relocation, and nothing else
rule: structure.relro
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  b.s: |
    .section .tbss,"awT",@nobits; .balign 8192; .globl tls3; .type tls3,@tls_object
    tls3: .zero 1; .size tls3,.-tls3
link:
  libb.so: -shared b.o
  app: main.o libb.so
