# linkspec fuzz found: the link should have been refused: undefined symbol var2, used by b.o
title: A reference that nothing defines is an error in a program, and under -z defs
rule: resolution.no-undefined
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  b.s: |
    .symver var2_of_V1,var2@V1
    .globl use_b; .type use_b,@function; use_b:
      mov var2_of_V1@GOTPCREL(%rip),%rax
      ret
  libb.map: |
    V1 { }; V2 { global: extern "C++" { inner::*; }; };
link:
  libb.so: -shared --version-script=libb.map b.o
expect:
  libb.so:
    error: {kind: undefined, symbol: var2}
