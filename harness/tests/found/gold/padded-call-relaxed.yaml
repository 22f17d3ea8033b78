# linkspec fuzz found: z.o:.text+0xc call __tls_get_addr (R_X86_64_GOTPCRELX)
title: A rewritten instruction does what the original would have done
rule: relocation.relaxation
needs: [-Bsymbolic]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  z.s: |
    .globl use_z; .type use_z,@function; use_z:
      data16 lea tls1@tlsgd(%rip),%rdi; .byte 0x66; rex64 call *__tls_get_addr@GOTPCREL(%rip)
      ret
  tls.s: |
    .globl __tls_get_addr; .type __tls_get_addr,@function; __tls_get_addr:
      mov (%rdi),%rax; shl $4,%rax; add %fs:8,%rax; mov (%rax),%rax; add 8(%rdi),%rax; ret
link:
  libmain.so: -shared -Bsymbolic tls.o main.o z.o
