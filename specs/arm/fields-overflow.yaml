title: A value that a field cannot hold is refused, where no veneer may help
rule: relocation.overflow
arch: arm
cflags: -Wa,--noexecstack
matrix:
  - half: {FIELD: ".short edge", EDGE: "0x10000"}
    half-bottom: {FIELD: ".short edge", EDGE: "-0x8001"}
    byte: {FIELD: ".byte edge", EDGE: "0x100"}
sources:
  main.s: |
    .globl main; .type main, %function
    main: bx lr
    FIELD
  edge.s: ".globl edge; edge = EDGE"
expect:
  app:
    error: {kind: overflow}
