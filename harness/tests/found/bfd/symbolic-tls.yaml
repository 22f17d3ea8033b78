# linkspec fuzz found: libd.so: d.o:.text+0x3 mov rax, qword ptr [rip + tls2] (R_X86_64_GOTTPOFF)
title: -Bsymbolic, or a dynamic list that leaves a name out, binds a library's references to its own definition
rule: export.symbolic
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  d.s: |
    .globl use_d; .type use_d,@function; use_d:
      mov tls2@gottpoff(%rip),%rax; add %fs:0,%rax
      ret
    .section .tdata,"awT",@progbits; .globl tls2; .type tls2,@tls_object
    tls2: .byte 'a'; .size tls2,.-tls2
  libd.list: |
    { tls1; };
link:
  libd.so: -shared --dynamic-list=libd.list d.o
  app: main.o libd.so
