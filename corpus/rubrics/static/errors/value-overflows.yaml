title: A value of 33 bits does not fit R_X86_64_32
rule: relocation.overflow
arch: [x86_64]
vary:
  names: [limit]
  numbers:
    NUMBER: 0x100000000..0x1ffffffff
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
expect:
  app:
    error: {kind: overflow}
