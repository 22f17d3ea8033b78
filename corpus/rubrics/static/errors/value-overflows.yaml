title: A value with one bit too many does not fit a narrow field
rule: relocation.overflow
vary:
  names: [limit]
  numbers:
    NUMBER: 0x100000000..0x1ffffffff
sources:
  main.S: |
    #include "linkspec-cpu.h"
    .globl main
    main:
      narrow_address limit
      equals NUMBER>>(32-NARROW_BITS)
      add_result 41
      ret
    .section .note.GNU-stack, "", @progbits
  part.S: |
    #include "linkspec-cpu.h"
    .globl limit
    limit = NUMBER>>(32-NARROW_BITS)
    .section .note.GNU-stack, "", @progbits
expect:
  app:
    error: {kind: overflow}
