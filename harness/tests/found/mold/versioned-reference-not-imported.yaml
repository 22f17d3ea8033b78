# linkspec fuzz found: app: main.o:.text+0x3 lea rax, [rip + var1] (R_X86_64_REX_GOTPCRELX)
title: A library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names
rule: relocation.copy
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .symver var1_of_V2,var1@V2
    .globl main; .type main,@function; main:
      mov var1_of_V2@GOTPCREL(%rip),%rax
      ret
  a.s: |
    .data; .globl var1_V2; .symver var1_V2,var1@@V2,remove; .type var1_V2,@object
    var1_V2: .byte 'd'; .size var1_V2,.-var1_V2
  liba.map: |
    V1 { }; V2 { };
link:
  liba.so: -shared --version-script=liba.map a.o
  app: main.o liba.so
