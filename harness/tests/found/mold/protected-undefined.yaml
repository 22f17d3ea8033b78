# linkspec fuzz found: the link should have been refused: undefined hidden symbol fn2, used by w.o
title: A hidden or protected reference is met within its own module, or is weak and zero
rule: visibility.hidden-is-defined-here
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  w.s: |
    .protected fn2
    .globl use_w; .type use_w,@function; use_w:
      call fn2@PLT
      ret
link:
  libw.so: -shared w.o
expect:
  libw.so:
    error: {kind: undefined, symbol: fn2}
