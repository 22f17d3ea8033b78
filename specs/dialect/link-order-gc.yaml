# This is no longer a probe. It keeps its path, by which rubrics and known failures name it.
title: A section that only describes live code is not collected
rule: gc.link-order
cflags: -Wa,--noexecstack
sources:
  main.c: "extern char described[]; int main(void) { return described[0]; }"
  parts.s: |
    .section .text.described, "ax", %progbits
    .globl described
    described: .byte 42
    .section .remarks, "ao", %progbits, described
    .ascii "still-here"
link:
  app: --gc-sections main.o parts.o
expect:
  app:
    contains: still-here
