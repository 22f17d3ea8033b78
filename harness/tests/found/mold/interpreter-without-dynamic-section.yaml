# linkspec fuzz found: app: there is no PT_DYNAMIC
title: The dynamic section is loaded, and its tables are whole
rule: structure.dynamic
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  d.s: |
    # Nothing.
link:
  libd.so: -shared d.o
  app: main.o --as-needed libd.so --no-as-needed
