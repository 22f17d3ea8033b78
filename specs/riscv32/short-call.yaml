title: A call shrinks to C.JAL only while its target is within 2 KiB, and only if it sets ra
rule: relocation.relaxation
arch: [riscv32]
cflags: -Wa,--noexecstack
matrix:
  - adjacent: {GAP: 0}
    last-in-reach: {GAP: 2028}
    first-out-of-reach: {GAP: 2048}
sources:
  main.s: |
    .globl main
    main: mv t2, ra
      li a0, 0
      call t0, by_t0
      call twenty
      call twenty
      jr t2
    by_t0: addi a0, a0, 2
      jr t0
  far.s: |
    .globl twenty
    .zero GAP
    twenty: addi a0, a0, 20
      ret
run:
  exit: 42
