# linkspec fuzz found: app: main.o:.text+0x3 lea rax, [rip + var2] (R_X86_64_PC32)
title: A library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names
rule: relocation.copy
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .weak var2
    .globl main; .type main,@function; main:
      lea var2(%rip),%rax
      ret
  z.s: |
    .data; .globl var2; .type var2,@object
    var2: .byte 'c'; .size var2,.-var2
  x.s: |
    .data; .globl var2; .type var2,@object
    var2: .byte 'd'; .size var2,.-var2
link:
  libx.so: -shared x.o
  libz.so: -shared z.o
  app: main.o --as-needed libz.so --no-as-needed libx.so
