title: A call is shortened only as far as its target stays in reach
rule: relocation.relaxation
arch: [riscv32, riscv64]
cflags: -Wa,--noexecstack
matrix:
  - adjacent: {GAP: 0}
    edge-of-short-jump: {GAP: 2040}
    past-short-jump: {GAP: 2048}
    edge-of-jump: {GAP: "0xffff0"}
    past-jump: {GAP: "0x100000"}
sources:
  main.s: |
    .globl main, back
    back: addi a0, a0, 20
      ret
    main: mv t2, ra
      li a0, 0
      call forth
      mv ra, t2
      tail forth
  far.s: |
    .globl forth
    .zero GAP
    forth: addi a0, a0, 1
      tail back
run:
  exit: 42
