# linkspec fuzz found: libd.so: d.o:.text+0x4 lea rdi, [rip + tls2]; call tls2 (R_X86_64_TLSGD)
title: Every access sequence, relaxed or not, reaches the thread's own copy of the variable
rule: relocation.tls
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  d.s: |
    .globl use_d; .type use_d,@function; use_d:
      data16 lea tls2@tlsgd(%rip),%rdi; .byte 0x66; rex64 call *__tls_get_addr@GOTPCREL(%rip)
      ret
    .section .tdata,"awT",@progbits; .globl tls2; .type tls2,@tls_object
    tls2: .byte 'a'; .size tls2,.-tls2
  libd.list: |
    { tls1; };
  tls.s: |
    .globl __tls_get_addr; .type __tls_get_addr,@function; __tls_get_addr:
      mov (%rdi),%rax; shl $4,%rax; add %fs:8,%rax; mov (%rax),%rax; add 8(%rdi),%rax; ret
link:
  libd.so: -shared --dynamic-list=libd.list tls.o d.o
  app: main.o libd.so
