# linkspec fuzz found: main.o:.data+0x0 __ehdr_start (R_X86_64_64)
title: An address stored in a position-independent module has the load base added, once
rule: relocation.moves-with-base
needs: [-z pack-relative-relocs]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .weak __ehdr_start
    .globl main; .type main,@function; main:
      .pushsection .data; .balign 8; 1: .quad __ehdr_start; .popsection; mov 1b(%rip),%rax
      ret
link:
  app: -pie -z pack-relative-relocs main.o
