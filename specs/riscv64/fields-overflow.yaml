title: The first value that does not fit a RISC-V instruction is refused
rule: relocation.overflow
arch: [riscv32, riscv64]
cflags: -Wa,--noexecstack
matrix:
  - branch-top: {TYPE: R_RISCV_BRANCH, OLD: "0x00b50063", PLACE: main+0x1000}
    jump-bottom: {TYPE: R_RISCV_JAL, OLD: "0x000000ef", PLACE: main-0x100002}
    short-branch-top: {TYPE: R_RISCV_RVC_BRANCH, OLD: "0x0001c101", PLACE: main+0x100}
    short-jump-top: {TYPE: R_RISCV_RVC_JUMP, OLD: "0x0001a001", PLACE: main+0x800}
    odd-branch: {TYPE: R_RISCV_BRANCH, OLD: "0x00b50063", PLACE: main+3}
    high-part-rounds-over: {arch: riscv64, TYPE: R_RISCV_HI20, OLD: "0x00000537", PLACE: edge-0x800}
    call: {arch: riscv64, TYPE: R_RISCV_CALL_PLT, OLD: "0x00000097, 0x000080e7", PLACE: edge+0x70000000}
    word: {arch: riscv64, TYPE: R_RISCV_32, OLD: "0", PLACE: edge+0x80000000}
sources:
  main.s: |
    .option norelax
    .balign 4
    .weak main
    .globl edge
    main: .word OLD
    .reloc main, TYPE, PLACE
  edge.s: ".globl edge; edge = 0x80000000"
expect:
  app:
    error: {kind: overflow}
