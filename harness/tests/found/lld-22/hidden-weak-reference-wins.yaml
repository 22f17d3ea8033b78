# linkspec fuzz found: the link should have been refused: undefined hidden symbol var1, used by main.o, z.o
title: A hidden or protected reference is met within its own module, or is weak and zero
rule: visibility.hidden-is-defined-here
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov var1@GOTPCREL(%rip),%rax
      ret
  z.s: |
    .weak var1; .hidden var1
    .globl use_z; .type use_z,@function; use_z:
      mov var1@GOTPCREL(%rip),%rax
      ret
  y.s: |
    .data; .globl var1; .type var1,@object
    var1: .byte 'b'; .size var1,.-var1
link:
  liby.so: -shared y.o
  app: liby.so main.o z.o
expect:
  app:
    error: {kind: undefined, symbol: var1}
