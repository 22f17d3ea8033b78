# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
needs: [--no-relax]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      data16 lea tls1@tlsgd(%rip),%rdi; .byte 0x66; rex64 call *__tls_get_addr@GOTPCREL(%rip)
      ret
  z.s: |
    .globl use_z; .type use_z,@function; use_z:
      lea tls1@tlsld(%rip),%rdi; call __tls_get_addr@PLT; lea tls1@dtpoff(%rax),%rax
      ret
    .section .tdata,"awT",@progbits; .globl tls1; .type tls1,@tls_object
    tls1: .byte 'b'; .size tls1,.-tls1
  tls.s: |
    .globl __tls_get_addr; .type __tls_get_addr,@function; __tls_get_addr:
      mov (%rdi),%rax; shl $4,%rax; add %fs:8,%rax; mov (%rax),%rax; add 8(%rdi),%rax; ret
link:
  libz.so: -shared tls.o z.o
  app: -pie --no-relax tls.o main.o libz.so
