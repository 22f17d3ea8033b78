# linkspec fuzz found: the linker died of SIGSEGV
title: A linker ends by itself, in bounded time and output, and not by a signal
rule: link.ends-cleanly
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  z.s: |
    .globl abs1; .protected abs1; .set abs1,0x1
  x.s: |
    .globl use_x; .type use_x,@function; use_x:
      mov $abs1,%al
      ret
link:
  libz.so: -shared z.o
  app: main.o libz.so x.o
expect:
  app:
    error: {kind: protected}
