# linkspec fuzz found: the linker died of SIGSEGV
title: A linker ends by itself, in bounded time and output, and not by a signal
rule: link.ends-cleanly
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,%function; main:
      mov $abs2,%eax
      ret
  d.s: |
    .globl abs2; .set abs2,0x1
link:
  libd.so: -shared d.o
  app: main.o libd.so
