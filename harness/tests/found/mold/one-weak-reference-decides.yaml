# linkspec fuzz found: partial.o: the reference to fn1 has become weak
title: The output of -r means in a later link what its inputs would have meant
rule: partial.keeps-meaning
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .weak fn1
    .globl main; .type main,@function; main:
      call fn1@PLT
      ret
  z.s: |
    .globl use_z; .type use_z,@function; use_z:
      call fn1@PLT
      ret
link:
  partial.o: -r main.o z.o
