# linkspec fuzz found: app: y.o:.text+0x9 movabs rax, var1 (R_X86_64_GOTOFF64)
title: A library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names
rule: relocation.copy
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      lea var1(%rip),%rax
      ret
  y.s: |
    .symver var1_of_V2,var1@V2
    .globl use_y; .type use_y,@function; use_y:
      lea _GLOBAL_OFFSET_TABLE_(%rip),%rcx; movabs $var1_of_V2@GOTOFF,%rax; add %rcx,%rax
      ret
  x.s: |
    .data; .globl var1_V2; .symver var1_V2,var1@@V2,remove; .type var1_V2,@object
    var1_V2: .byte 'b'; .size var1_V2,.-var1_V2
  libx.map: |
    V1 { }; V2 { };
link:
  libx.so: -shared --version-script=libx.map x.o
  app: main.o y.o libx.so
