# linkspec fuzz found: app: libx.a(x.o):.text (6 bytes) is not in the output
title: Every live section is loaded, with its bytes unchanged outside its relocations
rule: layout.contents
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .weak fn2
    .globl main; .type main,@function; main:
      call fn2@PLT
      ret
  z.s: |
    .globl use_z; .type use_z,@function; use_z:
      call fn2@PLT
      ret
  x.s: |
    .text; .globl fn2; .type fn2,@function
    fn2: mov $'b',%eax; ret; .size fn2,.-fn2
link:
  libx.a: x.o
  libz.so: -shared z.o
  app: main.o libz.so libx.a
