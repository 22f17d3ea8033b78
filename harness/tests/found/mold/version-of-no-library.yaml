# linkspec fuzz found: the link should have been refused: undefined symbol fn2, used by b.o
title: A reference that nothing defines is an error in a program, and under -z defs
rule: resolution.no-undefined
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  b.s: |
    .symver fn2_of_V1,fn2@V1
    .globl use_b; .type use_b,@function; use_b:
      call fn2_of_V1@PLT
      ret
link:
  libb.so: -shared b.o
expect:
  libb.so:
    error: {kind: undefined, symbol: fn2}
