# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
needs: [-z defs]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .weak fn1
    .globl use_a; .type use_a,@function; use_a:
      call fn1@PLT
      ret
  i.s: |
    .globl use_i; .type use_i,@function; use_i:
      call fn1@PLT
      ret
link:
  libi.so: -shared i.o
  liba.so: -shared -z defs a.o libi.so
