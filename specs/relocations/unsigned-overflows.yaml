title: An address of 33 bits does not fit a field of 32
rule: relocation.overflow
arch: [x86_64]
sources:
  main.s: |
    .globl main
    main: mov $beyond, %eax
      ret
    .section .note.GNU-stack, "", @progbits
  beyond.s: |
    .globl beyond
    beyond = 0x100000000
    .section .note.GNU-stack, "", @progbits
expect:
  app:
    error: {kind: overflow, symbol: beyond}
