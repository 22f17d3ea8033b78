# linkspec fuzz found: the linker wrote a file of more than 256 MiB
title: A linker ends by itself, in bounded time and output, and not by a signal
rule: link.ends-cleanly
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  w.s: |
    .section .rodata.cst8,"aM",@progbits,8; .globl var1_V1; .symver var1_V1,var1@V1,remove; .type var1_V1,@object
    var1_V1: .quad 'a'; .size var1_V1,.-var1_V1
    .section .rodata.cst8,"aM",@progbits,8; .balign 65536; .globl var1; .type var1,@object
    var1: .quad 'b'; .size var1,.-var1
link:
  app: main.o w.o
