# linkspec fuzz found: liba.so: abs2 is exported, though no object of the link defines it
title: An export has its definition's address, size, type and binding
rule: export.attributes
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .globl use_a; .type use_a,@function; use_a:
      mov abs2@GOTPCREL(%rip),%rax
      ret
  d.s: |
    .globl abs2; .set abs2,0x1
link:
  libd.so: -shared d.o
  liba.so: -shared a.o libd.so
  app: main.o liba.so libd.so
