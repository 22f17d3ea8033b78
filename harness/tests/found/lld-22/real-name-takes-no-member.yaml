# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
needs: [--wrap=fn1]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .weak fn1
    .globl main; .type main,@function; main:
      call fn1@PLT
      ret
  a.s: |
    .text; .globl fn1; .type fn1,@function
    fn1: mov $'a',%eax; ret; .size fn1,.-fn1
  b.s: |
    .globl use_b; .type use_b,@function; use_b:
      call __real_fn1@PLT
      ret
link:
  liba.a: a.o
  app: --wrap=fn1 main.o liba.a b.o
when:
- dialect: {archive-search: all}
  expect:
    app:
      header: {type: exec}
