# linkspec fuzz found: in .symtab, fn1 is global and visible, though it is hidden
title: A symbol table, if there is one, describes the output truly
rule: table.symbols
needs: [--allow-multiple-definition]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'b',%eax; ret; .size fn1,.-fn1
  z.s: |
    .text; .globl fn1; .hidden fn1; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
link:
  app: --allow-multiple-definition main.o z.o
