title: The pieces of .init run on into each other in link order, even under --gc-sections
rule: gc.keeps-reachable
cflags: -Wa,--noexecstack
sources:
  head.S: |
    #include "linkspec-cpu.h"
    .section .init, "ax"
    .globl main
    .type main, %function
    main: result 20
  middle.S: |
    #include "linkspec-cpu.h"
    .section .init, "ax"
    add_result 1
  tail.S: |
    #include "linkspec-cpu.h"
    .section .init, "ax"
    add_result 21
    ret
link:
  app: --gc-sections head.o middle.o tail.o
run:
  exit: 42
