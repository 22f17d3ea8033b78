# linkspec fuzz found: the link should have been refused: undefined hidden symbol var1, used by main.o
title: A hidden or protected reference is met within its own module, or is weak and zero
rule: visibility.hidden-is-defined-here
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .internal var1
    .globl main; .type main,@function; main:
      lea var1(%rip),%rax
      ret
  b.s: |
    .data; .globl var1; .type var1,@object
    var1: .byte 'a'; .size var1,.-var1
link:
  libb.so: -shared b.o
  app: main.o libb.so
expect:
  app:
    error: {kind: undefined, symbol: var1}
