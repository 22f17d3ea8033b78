title: ADRP and the instruction after it give the same registers whether or not they are rewritten
rule: relocation.relaxation
arch: [aarch64]
cflags: -Wa,--noexecstack
matrix:
  - got-load: {CODE: "adrp x0, :got:item; ldr x0, [x0, :got_lo12:item]"}
    address: {CODE: "adrp x0, item; add x0, x0, :lo12:item"}
    page-used-again: {CODE: "adrp x1, item; add x2, x1, :lo12:item; add x0, x1, :lo12:item"}
    slot-page-used-again: {CODE: "adrp x1, :got:item; ldr x2, [x1, :got_lo12:item]; ldr x0, [x1, :got_lo12:item]"}
    other-addend: {CODE: "adrp x0, item+4; add x0, x0, :lo12:item"}
    entered-halfway:
      CODE: "adrp x0, :got:item; b 1f; adrp x0, :got:item; 1: ldr x0, [x0, :got_lo12:item]"
  - near: {GAP: 16}
    beyond-adr: {only: [got-load, address], GAP: "0x200000"}
sources:
  main.s: |
    .globl main
    main: CODE
      adrp x9, stored; ldr x9, [x9, :lo12:stored]
      cmp x0, x9
      mov w0, 42
      csinc w0, w0, wzr, eq
      ret
    .data
    .balign 8
    stored: .quad item
  item.s: ".bss; .balign 16; .zero GAP; .globl item; item: .zero 8"
link:
  app: -pie main.o item.o
run:
  exit: 42
