title: A folded function keeps the strictest alignment of its copies
rule: layout.alignment
needs: [--icf=all]
cflags: -Wa,--noexecstack
sources:
  main.c: |
    int loose(void), strict(void);
    int main(void) { int (*volatile p)(void) = strict; return (unsigned long)p % 64 ? 1 : loose() + p(); }
  twins.S: |
    #include "linkspec-cpu.h"
    .globl gap, loose, strict
    .section .text.gap, "ax", %progbits
    .balign 64
    gap: ret
    .section .text.loose, "ax", %progbits
    loose: result 21
      ret
    .section .text.strict, "ax", %progbits
    .balign 64
    strict: result 21
      ret
link:
  app: --icf=all main.o twins.o
run:
  exit: 42
