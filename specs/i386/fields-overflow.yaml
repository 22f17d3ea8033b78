title: A value that is too large for 8 or 16 bits is refused
rule: relocation.overflow
arch: [i386]
cflags: -Wa,--noexecstack
matrix:
  - half: {FIELD: .short edge, EDGE: "0x10000"}
    half-by-addend: {FIELD: .short edge+1, EDGE: "0xffff"}
    byte: {FIELD: .byte edge, EDGE: "0x100"}
    byte-distance: {FIELD: .byte edge-., EDGE: "0"}
sources:
  main.s: ".globl main; main: FIELD"
  edge.s: ".globl edge; edge = EDGE"
expect:
  app:
    error: {kind: overflow}
