# linkspec fuzz found: libe.so: in the init array, the entries of e.o:.ctors were not turned round
title: The init and fini arrays hold every entry once, by priority and then in link order
rule: layout.init-order
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  e.s: |
    .text; 1: mov $'f',%edx; ret; .section .ctors,"aw"; .balign 8; .quad 1b
    .text; 1: mov $'f'+256,%edx; ret; .section .ctors,"aw"; .balign 8; .quad 1b
link:
  libe.so: -shared e.o
  app: main.o libe.so
