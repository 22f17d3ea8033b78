# linkspec fuzz found: liba.so: a.o:.text+0x9 movabs rax, fn1 (R_X86_64_GOTOFF64)
title: A library reaches its own default-visibility globals through the loader, which may choose another module's
rule: export.preemptible
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  a.s: |
    .globl use_a; .type use_a,@function; use_a:
      lea _GLOBAL_OFFSET_TABLE_(%rip),%rcx; movabs $fn1@GOTOFF,%rax; add %rcx,%rax
      ret
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
link:
  liba.so: -shared a.o
  app: main.o liba.so
