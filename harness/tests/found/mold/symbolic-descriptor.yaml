# linkspec fuzz found: libz.so: z.o:.text+0x3 lea r9, [rip + tls2] (R_X86_64_GOTPC32_TLSDESC)
title: -Bsymbolic, or a dynamic list that leaves a name out, binds a library's references to its own definition
rule: export.symbolic
needs: [-Bsymbolic]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  z.s: |
    .globl use_z; .type use_z,@function; use_z:
      lea tls2@tlsdesc(%rip),%r9; mov %r9,%rax; call *tls2@tlscall(%rax); add %fs:0,%rax
      ret
    .section .tdata,"awT",@progbits; .globl tls2; .type tls2,@tls_object
    tls2: .byte 'a'; .size tls2,.-tls2
link:
  libz.so: -shared -Bsymbolic z.o
  app: main.o libz.so
