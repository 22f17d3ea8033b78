title: 0x80000000 does not fit a field that is extended with its sign
rule: relocation.overflow
arch: [x86_64]
sources:
  main.s: |
    .globl main
    main: mov $border, %rax
      ret
    .section .note.GNU-stack, "", @progbits
  border.s: |
    .globl border
    border = 0x80000000
    .section .note.GNU-stack, "", @progbits
expect:
  main.o:
    relocations:
      - {type: R_X86_64_32S, symbol: border}
  app:
    error: {kind: overflow, symbol: border}
