# linkspec fuzz found: app: main.o:.text+0x5 add rax, qword ptr [rip + abs2] (R_X86_64_REX_GOTPCRELX)
title: An absolute symbol has the same value wherever its module is loaded
rule: relocation.absolute-stays
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      xor %eax,%eax; add abs2@GOTPCREL(%rip),%rax
      ret
  a.s: |
    .globl use_a; .type use_a,@function; use_a:
      mov abs2@GOTPCREL(%rip),%rax
      ret
  b.s: |
    .globl abs2; .set abs2,0x1
link:
  liba.so: -shared a.o
  app: -pie main.o liba.so b.o
