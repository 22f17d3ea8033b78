# linkspec fuzz found: libmain.so: w.o:.text+0x3 mov rax, qword ptr [rip + var2] (R_X86_64_REX_GOTPCRELX)
title: A GOT slot comes to hold the address of the definition that the loader finds first
rule: got.slot
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  z.s: |
    .data; .globl var2; .type var2,@object
    var2: .byte 'd'; .size var2,.-var2
  x.s: |
    .data; .globl var2; .type var2,@object
    var2: .byte 'c'; .size var2,.-var2
  w.s: |
    .globl use_w; .type use_w,@function; use_w:
      mov var2@GOTPCREL(%rip),%rax
      ret
  libz.map: |
    V1 { }; V2 { global: var*; };
  libmain.map: |
    V1 { global: var2; }; V2 { };
link:
  libz.so: -shared --version-script=libz.map z.o
  libmain.so: -shared --version-script=libmain.map main.o libz.so x.o w.o
