# linkspec fuzz found: main.o:.text+0x3 mov rax, tls1 (R_X86_64_GOTTPOFF)
title: Every access sequence, relaxed or not, reaches the thread's own copy of the variable
rule: relocation.tls
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov tls1@gottpoff(%rip),%rax; add %fs:0,%rax
      ret
  a.s: |
    .section .tbss,"awT",@nobits; .type tls1,@tls_object
    tls1: .zero 1; .size tls1,.-tls1
  b.s: |
    .section .tdata,"awT",@progbits; .globl tls1; .type tls1,@tls_object
    tls1: .byte 'e'; .size tls1,.-tls1
  app.ld: |
    SECTIONS {
      . = 0x400000; .text : {  *(.text .text.*) }
      . = 0x500000; .rodata : { *(.rodata .rodata.*) }
      . = 0x600000; .data :  { LONG(0x5ca1ab1e) *(.data .data.*) }
      . = 0x700000; .bss : { *(.bss COMMON) }
    }
link:
  app: -T app.ld main.o a.o b.o
