title: A PC-relative low part names the label of its AUIPC, wherever that is, and takes the distance from there
rule: relocation.value
arch: [riscv32, riscv64]
cflags: -Wa,--noexecstack
matrix:
  - shared-by-three:
      CODE: |
        1: auipc a1, %pcrel_hi(item)
        lw a0, %pcrel_lo(1b)(a1); addi a0, a0, 2
        sw a0, %pcrel_lo(1b)(a1); lw a0, %pcrel_lo(1b)(a1)
    low-comes-first:
      CODE: |
        j 2f
        1: lw a0, %pcrel_lo(2f)(a1); addi a0, a0, 2; ret
        2: auipc a1, %pcrel_hi(item); j 1b
    interleaved:
      CODE: |
        1: auipc a1, %pcrel_hi(item); 2: auipc a2, %pcrel_hi(item+4)
        lw a2, %pcrel_lo(2b)(a2); lw a0, %pcrel_lo(1b)(a1); add a0, a0, a2
    call-between:
      CODE: |
        mv t2, ra
        1: auipc a1, %pcrel_hi(item); call two; lw a1, %pcrel_lo(1b)(a1)
        add a0, a0, a1; mv ra, t2
  - fixed: {}
    pie: {KIND: -pie}
sources:
  main.s: |
    .globl main
    main: CODE
      ret
  item.s: |
    .globl item, two
    two: li a0, 2
      ret
    .data
    .balign 4
    .zero 64
    item: .word 40, 2
link:
  app: KIND main.o item.o
run:
  exit: 42
