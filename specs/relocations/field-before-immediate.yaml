title: The addend of a relative field allows for the bytes of the instruction that follow it
rule: relocation.value
arch: [x86_64]
sources:
  main.s: |
    .globl main
    main: movl $33, value(%rip)
      mov value(%rip), %eax
      ret
    .section .note.GNU-stack, "", @progbits
  value.c: |
    int before = 1, value = 2, after = 3;
expect:
  main.o:
    relocations:
      - {type: R_X86_64_PC32, symbol: value, addend: -8}
      - {type: R_X86_64_PC32, symbol: value, addend: -4}
run:
  exit: 33
