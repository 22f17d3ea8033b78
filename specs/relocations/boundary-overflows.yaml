title: The first value that does not fit a field is refused
rule: relocation.overflow
arch: [x86_64]
cflags: -Wa,--noexecstack
matrix:
  - unsigned-bottom: {TYPE: R_X86_64_32, SYMBOL: edge, EDGE: "-1"}
    unsigned-by-addend: {TYPE: R_X86_64_32, SYMBOL: edge+1, EDGE: "0xffffffff"}
    signed-by-addend: {TYPE: R_X86_64_32S, SYMBOL: edge+1, EDGE: "0x7fffffff"}
    signed-bottom: {TYPE: R_X86_64_32S, SYMBOL: edge, EDGE: "-0x80000001"}
    half-top: {TYPE: R_X86_64_16, SYMBOL: edge, EDGE: "0x10000"}
    byte-top: {TYPE: R_X86_64_8, SYMBOL: edge, EDGE: "0x100"}
    distance-top: {TYPE: R_X86_64_PC32, SYMBOL: main+0x80000000, EDGE: "0"}
    distance-bottom: {TYPE: R_X86_64_PC32, SYMBOL: main-0x80000001, EDGE: "0"}
    byte-distance-top: {TYPE: R_X86_64_PC8, SYMBOL: main+0x100, EDGE: "0"}
    call: {TYPE: R_X86_64_PLT32, SYMBOL: edge, EDGE: "0x7000000000"}
sources:
  main.s: |
    .weak main
    .globl edge
    main: .long 0
    .reloc main, TYPE, SYMBOL
  edge.s: |
    .globl edge
    edge = EDGE
expect:
  app:
    error: {kind: overflow}
