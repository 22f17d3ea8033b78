# linkspec fuzz found: app: var2 is not exported
title: A library exports its visible globals, and a program those that a library mentions or an option names
rule: export.defined
needs: [--gc-sections]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .comm var2,1,1
  d.s: |
    .comm var2,1,1
link:
  liba.so: -shared a.o
  app: --gc-sections main.o liba.so d.o
