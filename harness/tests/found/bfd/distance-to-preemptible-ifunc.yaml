# linkspec fuzz found: main.o:.text+0x3 lea rax, [rip + fn2] (R_X86_64_PC32)
title: A library reaches its own default-visibility globals through the loader, which may choose another module's
rule: export.preemptible
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      lea fn2(%rip),%rax
      ret
  e.s: |
    .text; .globl fn2; .type fn2,@gnu_indirect_function
    fn2: lea 1f(%rip),%rax; ret; 1: mov $'a',%eax; ret; .size fn2,.-fn2
link:
  libmain.so: -shared main.o e.o
