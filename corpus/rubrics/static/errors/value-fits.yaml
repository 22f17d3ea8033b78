title: An absolute symbol of 32 bits fits R_X86_64_32
rule: relocation.value
arch: [x86_64]
vary:
  names: [limit]
  numbers:
    NUMBER: 0x80000000..0xffffffff
    STATUS: NUMBER % 256
sources:
  main.s: |
    .globl main
    main:
      mov $limit, %eax
      ret
    .section .note.GNU-stack, "", @progbits
  part.s: |
    .globl limit
    limit = NUMBER
    .section .note.GNU-stack, "", @progbits
run: {exit: STATUS}
