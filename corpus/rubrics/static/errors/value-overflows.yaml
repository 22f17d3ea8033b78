title: A value with one bit too many does not fit a narrow field
rule: relocation.overflow
vary:
  names: [limit]
  numbers:
    NUMBER: 0x100000000..0x1ffffffff
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.S: |
    #include "linkspec-cpu.h"
    .globl main
    main:
    #if __riscv_xlen == 32
      jal limit - 0x40000000 /* Here every address fits, so only a jump can overflow. */
    #else
      narrow_address limit
    #endif
      equals NUMBER>>(32-NARROW_BITS)
      add_result 41
      ret
    .section .rodata
    .globl unused_constant
    unused_constant: .long CONSTANT
    .data
    .globl unused_variable
    unused_variable: .long VARIABLE
    .section .note.GNU-stack, "", %progbits
  part.S: |
    #include "linkspec-cpu.h"
    .globl limit
    limit = NUMBER>>(32-NARROW_BITS)
    .section .note.GNU-stack, "", %progbits
expect:
  app:
    error: {kind: overflow}
