# linkspec fuzz found: libe.so: e.o:.text+0xc call __tls_get_addr (R_X86_64_GOTPCRELX)
title: A rewritten instruction does what the original would have done
rule: relocation.relaxation
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  e.s: |
    .globl use_e; .type use_e,@function; use_e:
      data16 lea tls1@tlsgd(%rip),%rdi; .byte 0x66; rex64 call *__tls_get_addr@GOTPCREL(%rip)
      ret
  libe.list: |
    { tls1; };
  tls.s: |
    .globl __tls_get_addr; .type __tls_get_addr,@function; __tls_get_addr:
      mov (%rdi),%rax; shl $4,%rax; add %fs:8,%rax; mov (%rax),%rax; add 8(%rdi),%rax; ret
link:
  libe.so: -shared --dynamic-list=libe.list tls.o e.o
  app: main.o libe.so
when:
- dialect: {library-undefined: refused}
  expect:
    app:
      error: {kind: undefined, symbol: tls1}
