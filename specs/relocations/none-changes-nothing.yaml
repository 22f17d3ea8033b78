title: The relocation of type NONE leaves the bytes under it alone
rule: relocation.value
cflags: -Wa,--noexecstack
sources:
  main.S: |
    #include "linkspec-cpu.h"
    .globl main
    .type main, %function
    main: result 42
      ret
    .reloc main, R_NONE, main
run:
  exit: 42
