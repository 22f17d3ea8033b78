# linkspec fuzz found: the link should have been refused: duplicate symbol var1: defined in main.o and in main.o
title: Two global definitions of one name are an error
rule: resolution.no-duplicates
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .data; .globl var1; .type var1,@object
    var1: .byte 'b'; .size var1,.-var1
    .data; .globl var1_V2; .symver var1_V2,var1@@V2,remove; .type var1_V2,@object
    var1_V2: .byte 'c'; .size var1_V2,.-var1_V2
link:
  app: main.o
expect:
  app:
    error: {kind: duplicate, symbol: var1}
