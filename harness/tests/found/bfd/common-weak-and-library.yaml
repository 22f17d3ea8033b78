# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov var1@GOTPCREL(%rip),%rax
      ret
    .data; .weak var1; .type var1,@object
    var1: .byte 'b'; .size var1,.-var1
  z.s: |
    .comm var1,1,1
  y.s: |
    .data; .globl var1; .type var1,@object
    var1: .byte 'a'; .size var1,.-var1
link:
  liby.so: -shared y.o
  app: main.o z.o liby.so
