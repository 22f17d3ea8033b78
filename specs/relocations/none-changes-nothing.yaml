title: R_X86_64_NONE leaves the bytes under it alone
rule: relocation.value
arch: [x86_64]
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main
    main: mov $42, %eax
      ret
    .reloc main+1, R_X86_64_NONE, main
run:
  exit: 42
