title: Absolute and relative fields of 32 and 64 bits all lead to the symbol plus the addend
rule: relocation.value
arch: [x86_64]
sources:
  table.c: |
    int table[] = {0, 1, 2, 4, 8, 16};
  main.s: |
    .globl main
    main:
      mov $table+4, %ecx
      mov (%rcx), %eax
      add table+8, %eax
      movabs $table+12, %rcx
      add (%rcx), %eax
      add table+16(%rip), %eax
      lea distance(%rip), %rcx
      add (%rcx), %rcx
      add (%rcx), %eax
      ret
    .data
    distance: .quad table+20 - .
    .section .note.GNU-stack, "", @progbits
expect:
  main.o:
    relocations:
      - {type: R_X86_64_32, symbol: table, addend: 4}
      - {type: R_X86_64_32S, symbol: table, addend: 8}
      - {type: R_X86_64_64, symbol: table, addend: 12}
      - {type: R_X86_64_PC32, symbol: table, addend: 12}
      - {type: R_X86_64_PC64, symbol: table, addend: 20}
run:
  exit: 31
