# linkspec fuzz found: app: var2 is another variable, but is exported at the copy of var2 in liby.so at 0x203468
title: A library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names
rule: relocation.copy
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .symver var2_of_V1,var2@V1
    .globl main; .type main,@function; main:
      .pushsection .rodata; .balign 8; 1: .quad var2_of_V1; .popsection; mov 1b(%rip),%rax
      ret
  y.s: |
    .data; .globl var2_V1; .symver var2_V1,var2@V1,remove; .type var2_V1,@object
    var2_V1: .byte 'b'; .size var2_V1,.-var2_V1
    .data; .globl var2; .type var2,@object
    var2: .byte 'c'; .size var2,.-var2
  liby.map: |
    V1 { }; V2 { };
link:
  liby.so: -shared --version-script=liby.map y.o
  app: main.o liby.so
