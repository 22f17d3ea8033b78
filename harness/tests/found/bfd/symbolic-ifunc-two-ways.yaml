# linkspec fuzz found: main.o:.text+0x1 call fn3 (R_X86_64_PLT32)
title: A reference to an IFUNC leads to what its resolver returns
rule: relocation.ifunc
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      call fn3@PLT
      ret
    .text; .globl fn3; .type fn3,@gnu_indirect_function
    fn3: lea 1f(%rip),%rax; ret; 1: mov $'e',%eax; ret; .size fn3,.-fn3
  libmain.list: |
    { fn2; };
link:
  libmain.so: -shared --dynamic-list=libmain.list main.o
