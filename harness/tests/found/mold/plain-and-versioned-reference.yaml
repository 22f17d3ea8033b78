# linkspec fuzz found: libd.so: d.o:.text+0x3 mov rax, qword ptr [rip + var1] (R_X86_64_REX_GOTPCRELX)
title: A GOT slot comes to hold the address of the definition that the loader finds first
rule: got.slot
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  d.s: |
    .symver var1_of_V2,var1@V2
    .globl use_d; .type use_d,@function; use_d:
      mov var1_of_V2@GOTPCREL(%rip),%rax
      mov var1@GOTPCREL(%rip),%rax
      ret
  e.s: |
    .data; .globl var1_V1; .symver var1_V1,var1@@V1,remove; .type var1_V1,@object
    var1_V1: .byte 'h'; .size var1_V1,.-var1_V1
  f.s: |
    .data; .globl var1_V2; .symver var1_V2,var1@@V2,remove; .type var1_V2,@object
    var1_V2: .byte 'g'; .size var1_V2,.-var1_V2
  libf.map: |
    V1 { }; V2 { };
  libe.map: |
    V1 { }; V2 { };
link:
  libf.so: -shared --version-script=libf.map f.o
  libe.so: -shared --version-script=libe.map e.o
  libd.so: -shared d.o libe.so libf.so
  app: main.o libd.so libe.so libf.so
