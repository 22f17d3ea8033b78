title: The high part of an address is rounded, since the low part is added with its sign
rule: relocation.value
arch: [riscv32, riscv64]
cflags: -Wa,--noexecstack
matrix:
  - below-half: {EDGE: "0x123457ff"}
    at-half: {EDGE: "0x12345800"}
    top: {EDGE: "0x7ffff7ff"}
    bottom: {arch: riscv64, EDGE: "-0x80000800"}
    rounds-past-the-sign: {arch: riscv32, EDGE: "0x7ffff800"}
    upper-half: {arch: riscv32, EDGE: "0x80000000"}
    rounds-to-zero: {arch: riscv32, EDGE: "0xfffff800"}
    compressed-from-the-top: {arch: riscv32, EDGE: "0xfffe0000"}
    last-from-zero: {EDGE: "0x7ff"}
    first-past-zero: {EDGE: "0x800"}
    last-compressed: {EDGE: "0x1f7ff"}
    first-uncompressed: {EDGE: "0x1f800"}
sources:
  main.S: |
    #include "linkspec-cpu.h"
    .globl main
    main: lui a0, %hi(edge)
      addi a0, a0, %lo(edge)
      equals EDGE
      add_result 41
      ret
  edge.s: ".globl edge; edge = EDGE"
run:
  exit: 42
