title: A relocation that patches nothing still keeps its target
rule: gc.keeps-reachable
cflags: -Wa,--noexecstack
sources:
  main.S: |
    #include "linkspec-cpu.h"
    .globl main
    .type main, %function
    main: result 42
      ret
    .globl kept
    .reloc main, R_NONE, kept
  kept.c: 'char kept[] = "still-here";'
link:
  app: --gc-sections main.o kept.o
expect:
  app:
    contains: still-here
run:
  exit: 42
