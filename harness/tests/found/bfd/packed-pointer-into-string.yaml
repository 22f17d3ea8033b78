# linkspec fuzz found: no place in the output holds main.o:.data with its relocations right
title: Every live section is loaded, with its bytes unchanged outside its relocations
rule: layout.contents
needs: [-z pack-relative-relocs]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .section .rodata.str1.1,"aMS",@progbits,1; .string "shared"; 1: .string "f shared"; .data; .quad 1b+2
link:
  app: -pie -z pack-relative-relocs main.o
