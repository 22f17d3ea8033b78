title: An absolute symbol that takes all the bits of a narrow field fits it
rule: relocation.value
vary:
  names: [limit]
  numbers:
    NUMBER: 0x80000000..0xfff00000
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.S: |
    #include "linkspec-cpu.h"
    .globl main
    main:
      narrow_address limit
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
run: {exit: 42}
