# linkspec fuzz found: app: fn1 is not exported
title: A library exports its visible globals, and a program those that a library mentions or an option names
rule: export.defined
needs: [--wrap=fn1]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
    .text; .globl __wrap_fn1; .type __wrap_fn1,@function
    __wrap_fn1: mov $'b',%eax; ret; .size __wrap_fn1,.-__wrap_fn1
  y.s: |
    .globl use_y; .type use_y,@function; use_y:
      call fn1@PLT
      ret
link:
  liby.so: -shared y.o
  app: --wrap=fn1 main.o liby.so
