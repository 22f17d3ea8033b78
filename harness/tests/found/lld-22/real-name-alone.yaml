# linkspec fuzz found: main.o:.text+0x1 call fn1 (R_X86_64_PLT32)
title: A call through the PLT jumps through a slot that is bound to the function
rule: plt.call
needs: [--wrap=fn1]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      call __real_fn1@PLT
      ret
link:
  libmain.so: -shared --wrap=fn1 main.o
