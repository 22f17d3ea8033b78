# linkspec fuzz found: the linker ran for more than 10 s
title: A linker ends by itself, in bounded time and output, and not by a signal
rule: link.ends-cleanly
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  z.s: |
    .data; .globl var1; .type var1,@object
    var1: .byte 'e'; .size var1,.-var1
  y.s: |
    .data; .weak var1_V1; .symver var1_V1,var1@@V1,remove; .type var1_V1,@object
    var1_V1: .byte 'd'; .size var1_V1,.-var1_V1
  libz.map: |
    V1 { global: var*; }; V2 { };
link:
  libz.so: -shared --version-script=libz.map z.o
  app: main.o libz.so y.o
