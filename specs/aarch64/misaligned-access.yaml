title: An address that a scaled offset cannot express is refused, and not rounded down
rule: relocation.overflow
arch: [aarch64]
cflags: -Wa,--noexecstack
matrix:
  - half: {LOAD: ldrh w0, SKIP: 1}
    word: {LOAD: ldr w0, SKIP: 2}
    double: {LOAD: ldr x0, SKIP: 4}
    quad: {LOAD: ldr q0, SKIP: 8}
sources:
  main.s: ".globl main; main: adrp x9, item; LOAD, [x9, :lo12:item]; ret"
  item.s: ".data; .balign 16; .zero SKIP; .globl item; item: .zero 16"
expect:
  app:
    error: {kind: overflow}
