# linkspec fuzz found: the linker died of SIGSEGV
title: A linker ends by itself, in bounded time and output, and not by a signal
rule: link.ends-cleanly
needs: [--defsym=var2=var1]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
link:
  app: --defsym=var2=var1 main.o
expect:
  app:
    error: {kind: undefined, symbol: var1}
