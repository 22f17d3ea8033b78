title: A size relocation gives the size of another file's symbol, plus the addend
rule: relocation.value
arch: [x86_64]
cflags: -Wa,--noexecstack
matrix:
  - size32: {FIELD: .long}
    size64: {FIELD: .quad}
sources:
  main.s: |
    .globl main
    main: mov size(%rip), %eax
      ret
    .data
    size: FIELD table@SIZE + 2
  table.c: "char table[40] = {1};"
run:
  exit: 42
