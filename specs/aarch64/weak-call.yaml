title: A call to a weak name that nothing defines goes on to the next instruction
rule: resolution.weak-undefined-is-zero
arch: [aarch64]
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main
    .weak optional
    main: mov x9, x30
      mov w0, 42
      bl optional
      ret x9
run:
  exit: 42
