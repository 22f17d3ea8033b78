title: The first value that does not fit an instruction's field is refused
rule: relocation.overflow
arch: [aarch64]
cflags: -Wa,--noexecstack
matrix:
  - move-top: {FIELD: "movz x0, :abs_g0:edge", EDGE: "0x10000"}
    move-second-top: {FIELD: "movz x0, :abs_g1:edge+1", EDGE: "0xffffffff"}
    signed-move-bottom: {FIELD: "movz x0, :abs_g0_s:edge", EDGE: "-0x10001"}
    address-top: {FIELD: "adr x0, main+0x100000", EDGE: "0"}
    address-bottom: {FIELD: "adr x0, main-0x100001", EDGE: "0"}
    page-top: {FIELD: "adrp x0, edge", EDGE: "0x7000000000"}
    literal-top: {FIELD: "ldr x0, main+0x100000", EDGE: "0"}
    condition-bottom: {FIELD: "b.ne main-0x100004", EDGE: "0"}
    test-top: {FIELD: "tbz w0, 1, main+0x8000", EDGE: "0"}
    word-top: {FIELD: ".word edge", EDGE: "0x100000000"}
    half-top: {FIELD: ".short edge, 0", EDGE: "0x10000"}
sources:
  main.s: |
    .balign 4
    .weak main
    main: FIELD
  edge.s: ".globl edge; edge = EDGE"
expect:
  app:
    error: {kind: overflow}
