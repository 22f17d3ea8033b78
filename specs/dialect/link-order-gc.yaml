title: A section that only describes live code may or may not be collected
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
when:
  - {dialect: {link-order-gc: kept}, expect: {app: {contains: still-here}}}
  - {dialect: {link-order-gc: dropped}, expect: {app: {lacks: still-here}}}
