# linkspec fuzz found: main.o:.text+0x2 push qword ptr [rip + fn1] (R_X86_64_GOTPCREL)
title: A reference to an IFUNC leads to what its resolver returns
rule: relocation.ifunc
needs: [-Bsymbolic-functions]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      push fn1@GOTPCREL(%rip); pop %rax
      ret
  g.s: |
    .text; .globl fn1; .type fn1,@gnu_indirect_function
    fn1: lea 1f(%rip),%rax; ret; 1: mov $'c',%eax; ret; .size fn1,.-fn1
link:
  libmain.so: -shared -Bsymbolic-functions main.o g.o
