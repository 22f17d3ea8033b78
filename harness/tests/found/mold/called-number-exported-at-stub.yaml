# linkspec fuzz found: the export abs2 has value 0x1320, but its definition is at 0x1
title: An export has its definition's address, size, type and binding
rule: export.attributes
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      jmp 1f; call abs2; 1:
      ret
  a.s: |
    .globl abs2; .set abs2,0x1
link:
  libmain.so: -shared main.o a.o
