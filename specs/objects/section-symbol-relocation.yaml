title: A reference to a static variable names its section's symbol, with the offset as the addend
rule: object.relocations
arch: [x86_64]
sources:
  main.s: |
    .data
    first: .long 1
    second: .long 20
    .text
    .globl main
    main: mov second(%rip), %eax
      ret
    .section .note.GNU-stack, "", @progbits
expect:
  main.o:
    relocations:
      # 4 for the offset, less 4 from the field to the end of its instruction.
      - {section: .text, type: R_X86_64_PC32, symbol: .data, addend: 0}
      - {symbol: second, absent: true}
run:
  exit: 20
