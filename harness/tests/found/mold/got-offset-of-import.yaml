# linkspec fuzz found: app: main.o:.text+0x9 movabs rax, fn1_a (R_X86_64_GOTOFF64)
title: A relocated field holds what its type's formula gives for the symbol and the addend
rule: relocation.value
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      lea _GLOBAL_OFFSET_TABLE_(%rip),%rcx; movabs $fn1_a@GOTOFF,%rax; add %rcx,%rax
      ret
  a.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
    .weak fn1_a; .set fn1_a,fn1
link:
  liba.so: -shared a.o
  app: main.o liba.so
