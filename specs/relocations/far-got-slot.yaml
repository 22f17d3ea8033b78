title: R_X86_64_GOTPCREL64 is the distance to a GOT slot, in 64 bits
rule: relocation.value
arch: [x86_64]
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main, level
    main: lea distance(%rip), %rax
      add (%rax), %rax
      mov (%rax), %rax
      mov (%rax), %eax
      ret
    .section .rodata
    distance: .quad 0
    .reloc distance, R_X86_64_GOTPCREL64, level
  level.c: "int level = 42;"
link:
  app: -pie main.o level.o
run:
  exit: 42
