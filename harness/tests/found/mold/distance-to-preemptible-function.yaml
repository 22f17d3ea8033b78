# linkspec fuzz found: y.o:.rodata.far+0x0 fn1 (R_X86_64_PC64)
title: A library reaches its own default-visibility globals through the loader, which may choose another module's
rule: export.preemptible
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
  y.s: |
    .globl use_y; .type use_y,@function; use_y:
      .pushsection .rodata.far,"a"; 1: .quad fn1-.; .popsection; lea 1b(%rip),%rax; add (%rax),%rax
      ret
link:
  libmain.so: -shared main.o y.o
