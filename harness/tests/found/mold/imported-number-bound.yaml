# linkspec fuzz found: app: main.o:.text+0x3 mov rax, qword ptr [rip + abs1] (R_X86_64_REX_GOTPCRELX)
title: A library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names
rule: relocation.copy
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov abs1@GOTPCREL(%rip),%rax
      ret
  y.s: |
    .globl abs1; .set abs1,0x1
link:
  liby.so: -shared y.o
  app: main.o liby.so
