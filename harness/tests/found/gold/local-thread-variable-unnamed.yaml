# linkspec fuzz found: libb.so: b.o:.text+0x13 mov rax, qword ptr [rip + tls1] (R_X86_64_GOTTPOFF)
title: Every access sequence, relaxed or not, reaches the thread's own copy of the variable
rule: relocation.tls
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  b.s: |
    .globl use_b; .type use_b,@function; use_b:
      data16 lea tls1@tlsgd(%rip),%rdi; .word 0x6666; rex64 call __tls_get_addr@PLT
      mov tls1@gottpoff(%rip),%rax; add %fs:0,%rax
      ret
    .section .tdata,"awT",@progbits; .type tls1,@tls_object
    tls1: .byte 'b'; .size tls1,.-tls1
  tls.s: |
    .globl __tls_get_addr; .type __tls_get_addr,@function; __tls_get_addr:
      mov (%rdi),%rax; shl $4,%rax; add %fs:8,%rax; mov (%rax),%rax; add 8(%rdi),%rax; ret
link:
  libb.so: -shared tls.o b.o
  app: main.o libb.so
