title: A folded function keeps the strictest alignment of its copies
rule: layout.alignment
needs: [--icf=all]
cflags: -Wa,--noexecstack
sources:
  main.c: |
    int loose(void), strict(void);
    /* The address of Thumb code has 1 added. */
    int main(void) { int (*volatile p)(void) = strict; return (unsigned long)p % 64 > 1 ? 1 : loose() + p(); }
  twins.S: |
    #include "linkspec-cpu.h"
    .globl gap, loose, strict
    .type loose, %function
    .type strict, %function
    .section .text.gap, "ax", %progbits
    .balign 64
    gap: ret
      ret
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
