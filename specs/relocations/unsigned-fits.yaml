title: 0x80000000 fits a field that is extended with zeros
rule: relocation.value
arch: [x86_64]
sources:
  main.s: |
    .globl main
    main: mov $border, %eax
      shr $24, %rax
      ret
    .section .note.GNU-stack, "", @progbits
  border.s: |
    .globl border
    border = 0x80000000
    .section .note.GNU-stack, "", @progbits
expect:
  main.o:
    relocations:
      - {type: R_X86_64_32, symbol: border}
run:
  exit: 0x80
