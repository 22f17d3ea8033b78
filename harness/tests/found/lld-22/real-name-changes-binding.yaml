# linkspec fuzz found: in .symtab, fn1 has binding GLOBAL, not WEAK
title: A symbol table, if there is one, describes the output truly
rule: table.symbols
needs: [--wrap=fn1]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      call __real_fn1@PLT
      ret
    .text; .weak fn1; .type fn1,@function
    fn1: mov $'c',%eax; ret; .size fn1,.-fn1
link:
  app: --wrap=fn1 main.o
