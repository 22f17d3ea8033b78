# linkspec fuzz found: the link should have been refused: undefined symbol __wrap_fn1, used by main.o
title: A reference that nothing defines is an error in a program, and under -z defs
rule: resolution.no-undefined
needs: [--wrap=fn1]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      call fn1@PLT
      ret
  a.s: |
    .text; .weak fn1; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
link:
  app: --wrap=fn1 main.o a.o
expect:
  app:
    error: {kind: undefined}
