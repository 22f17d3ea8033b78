# linkspec fuzz found: libmain.so: main.o:.text+0x3 mov rax, qword ptr [rip + var1] (R_X86_64_REX_GOTPCRELX)
title: A hidden or local name is not exported
rule: visibility.hidden-not-exported
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov var1@GOTPCREL(%rip),%rax
      ret
  a.s: |
    .data; .globl var1; .type var1,@object
    var1: .byte 'a'; .size var1,.-var1
  b.s: |
    .globl use_b; .type use_b,@function; use_b:
      mov var1@GOTPCREL(%rip),%rax
      ret
  d.s: |
    .data; .globl var1; .type var1,@object
    var1: .byte 'b'; .size var1,.-var1
  libd.map: |
    V1 { global: var1; }; V2 { };
  libmain.map: |
    V1 { local: var1; }; V2 { };
link:
  libd.so: -shared --version-script=libd.map d.o
  libb.so: -shared b.o libd.so
  libmain.so: -shared --version-script=libmain.map main.o a.o libb.so libd.so
