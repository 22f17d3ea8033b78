title: The low twelve bits of an address are divided by the size of the access
rule: relocation.value
arch: [aarch64]
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main
    main: adrp x9, table
      ldrb w0, [x9, :lo12:table+1]
      ldrh w1, [x9, :lo12:table+2]; add w0, w0, w1
      ldr w1, [x9, :lo12:table+4]; add w0, w0, w1
      ldr x1, [x9, :lo12:table+8]; add w0, w0, w1
      ldr q0, [x9, :lo12:table+16]; fmov w1, s0; add w0, w0, w1
      ret
  table.s: |
    .data
    .balign 4096
    .zero 0xfe0
    .globl table
    table: .byte 0, 1; .short 2; .word 4; .quad 8, 16, 0
run:
  exit: 31
