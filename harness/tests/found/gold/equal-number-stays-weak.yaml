# linkspec fuzz found: partial.o: abs2 has binding WEAK, not GLOBAL
title: The output of -r means in a later link what its inputs would have meant
rule: partial.keeps-meaning
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .weak abs2; .set abs2,0x100000000
  b.s: |
    .globl abs2; .set abs2,0x100000000
link:
  partial.o: -r main.o a.o b.o
  app: partial.o
