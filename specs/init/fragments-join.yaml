title: The pieces of .init run on into each other in link order, even under --gc-sections
rule: gc.keeps-reachable
arch: [x86_64]
cflags: -Wa,--noexecstack
sources:
  head.s: |
    .section .init, "ax"
    .globl main
    main: mov $20, %eax
  middle.s: |
    .section .init, "ax"
    inc %eax
  tail.s: |
    .section .init, "ax"
    add %eax, %eax
    ret
link:
  app: --gc-sections head.o middle.o tail.o
run:
  exit: 42
