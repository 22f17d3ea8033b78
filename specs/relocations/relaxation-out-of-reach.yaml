title: A GOT load is not relaxed where the variable is more than 2 GiB away
rule: relocation.relaxation
arch: [x86_64]
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main
    main: mov far@GOTPCREL(%rip), %rax
      movl $42, (%rax)
      mov (%rax), %eax
      ret
    .section .lbss, "0x10000003", @nobits  # "awl", which clang 14 does not read
    .zero 0x80000000
    .globl far
    far: .zero 4
link:
  app: -pie main.o
run:
  exit: 42
