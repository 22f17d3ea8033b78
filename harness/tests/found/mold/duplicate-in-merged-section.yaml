# linkspec fuzz found: the link should have been refused: duplicate symbol var1: defined in main.o and in i.o
title: Two global definitions of one name are an error
rule: resolution.no-duplicates
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .data; .globl var1; .type var1,@object
    var1: .byte 'k'; .size var1,.-var1
  i.s: |
    .section .rodata.str1.1,"aMS",@progbits,1; .globl var1; .type var1,@object
    var1: .string "l"; .size var1,.-var1
link:
  app: main.o i.o
expect:
  app:
    error: {kind: duplicate, symbol: var1}
