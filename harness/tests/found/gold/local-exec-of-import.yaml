# linkspec fuzz found: the link should have been refused: b.o:.text: R_X86_64_TPOFF32 against tls3 in liba.so cannot be made right at load time; recompile with -fPIC
title: A field that the loader cannot make right at every load address is an error
rule: relocation.needs-pic
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .section .tdata,"awT",@progbits; .type tls3,@tls_object
    tls3: .byte 'a'; .size tls3,.-tls3
  a.s: |
    .section .tdata,"awT",@progbits; .globl tls3; .type tls3,@tls_object
    tls3: .byte 'b'; .size tls3,.-tls3
  b.s: |
    .globl use_b; .type use_b,@function; use_b:
      mov %fs:0,%rax; lea tls3@tpoff(%rax),%rax
      ret
link:
  liba.so: -shared a.o
  app: main.o liba.so b.o
expect:
  app:
    error: {kind: needs-pic}
