# linkspec fuzz found: in .init, something else lies between main.o:.init and a.o:.init
title: The init and fini arrays hold every entry once, by priority and then in link order
rule: layout.init-order
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .section .init,"ax"; .balign 8; mov $'o',%edx
  a.s: |
    .section .init,"ax"; .balign 8; mov $'g',%edx
link:
  app: main.o a.o
