# linkspec fuzz found: partial.o: var2@@V2 is no longer a global definition
title: The output of -r means in a later link what its inputs would have meant
rule: partial.keeps-meaning
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  b.s: |
    .data; .globl var2_V2; .symver var2_V2,var2@@V2,remove; .type var2_V2,@object
    var2_V2: .byte 'd'; .size var2_V2,.-var2_V2
link:
  partial.o: -r main.o b.o
  app: partial.o
