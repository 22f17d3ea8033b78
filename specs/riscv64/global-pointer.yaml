title: A variable is reached from gp only while it is within 2 KiB of it
rule: relocation.relaxation
arch: [riscv32, riscv64]
cflags: -Wa,--noexecstack
matrix:
  - absolute: {ACCESS: 'lui a1, %hi(\at); sb a2, %lo(\at)(a1); lui a1, %hi(\at); addi a1, a1, %lo(\at)'}
    relative: {ACCESS: 'sb a2, \at, a1; lla a1, \at'}
  - by-default: {}
    by-option: {OPTION: --relax-gp, needs: [--relax-gp]}
    pie: {only: [relative], OPTION: -pie}
sources:
  main.S: |
    #include "linkspec-cpu.h"
    .macro try at, offset
      li a2, 7
      ACCESS
      li a3, \offset; add a3, a3, a4; bne a1, a3, wrong
      lbu a2, 0(a3); add a0, a0, a2
    .endm
    .globl main
    main: li a0, 0
      LOAD_WORD a4, stored
      .irp offset, 0, 16, 2040, 4088, 4096, 4200
        try small+\offset, \offset
      .endr
    wrong: ret
    .data
    .balign 8
    stored: .dc.a small
  small.s: '.section .sdata, "aw"; .globl small; small: .zero 4208'
link:
  app: OPTION main.o small.o
run:
  exit: 42
