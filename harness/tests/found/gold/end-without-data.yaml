# linkspec fuzz found: _end is 0x0, and should be between 0x400000 and 0x404000
title: The linker defines names such as _end and __init_array_start where they are used and no object does
rule: resolution.linker-made
needs: [--gc-sections]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov _end@GOTPCREL(%rip),%rax
      ret
link:
  app: --gc-sections main.o
