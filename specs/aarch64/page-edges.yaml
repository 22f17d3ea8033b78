title: ADRP counts in pages, from the instruction's own page to that of the symbol plus the addend
rule: relocation.value
arch: [aarch64]
cflags: -Wa,--noexecstack
matrix:
  - code-starts-page: {SKIP: 4096}
    code-ends-page: {SKIP: 4092}
  - last-word: {PLACE: edge-4, VALUE: 1}
    first-word: {PLACE: edge, VALUE: 2}
    addend-crosses: {PLACE: before+8, VALUE: 3}
sources:
  main.s: |
    .globl main
    .balign 4096
    .zero SKIP
    main: adrp x0, PLACE
      add x1, x0, :lo12:PLACE
      ldr w0, [x0, :lo12:PLACE]
      ldr w1, [x1]
      cmp w0, w1
      csel w0, w0, wzr, eq
      ret
  data.s: |
    .data
    .globl before, edge
    .balign 4096
    .zero 4092
    before: .word 1
    edge: .word 2, 3
run:
  exit: VALUE
