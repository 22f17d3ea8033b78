# linkspec fuzz found: main.o:.text+0x3 lea rax, [rip + tls2] (R_X86_64_GOTPC32_TLSDESC)
title: Every access sequence, relaxed or not, reaches the thread's own copy of the variable
rule: relocation.tls
needs: [--no-relax]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      lea tls2@tlsdesc(%rip),%rax; call *tls2@tlscall(%rax); add %fs:0,%rax
      ret
  d.s: |
    .section .tdata,"awT",@progbits; .globl tls2; .type tls2,@tls_object
    tls2: .byte 'a'; .size tls2,.-tls2
link:
  app: --no-relax main.o d.o
