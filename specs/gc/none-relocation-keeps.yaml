title: A relocation that patches nothing still keeps its target
rule: gc.keeps-reachable
arch: [x86_64]
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main
    main: mov $42, %eax
      ret
    .globl kept
    .reloc main, R_X86_64_NONE, kept
  kept.c: 'char kept[] = "still-here";'
link:
  app: --gc-sections main.o kept.o
expect:
  app:
    contains: still-here
run:
  exit: 42
