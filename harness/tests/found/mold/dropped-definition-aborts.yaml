# linkspec fuzz found: the linker died of SIGABRT
title: A linker ends by itself, in bounded time and output, and not by a signal
rule: link.ends-cleanly
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov var1@GOTPCREL(%rip),%rax
      ret
    .section .data,"awG",@progbits,shared,comdat; .globl var1; .type var1,@object
    var1: .byte 'c'; .size var1,.-var1
  y.s: |
    .section .data,"awG",@progbits,shared,comdat; .globl var2; .type var2,@object
    var2: .byte 'g'; .size var2,.-var2
link:
  app: y.o main.o
when:
- dialect: {comdat: first}
  expect:
    app:
      error: {kind: undefined, symbol: var1}
