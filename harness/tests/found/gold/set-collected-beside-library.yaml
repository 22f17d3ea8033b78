# linkspec fuzz found: app: main.o:set (1 bytes) is not in the output
title: --gc-sections keeps every section that the entry point, an export or another root reaches
rule: gc.keeps-reachable
needs: [--gc-sections]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov __stop_set@GOTPCREL(%rip),%rax
      ret
    .section set,"a",@progbits,unique,1; .byte 'e'
  y.s: |
    .globl use_y; .type use_y,@function; use_y:
      mov __stop_set@GOTPCREL(%rip),%rax
      ret
    .section set,"aw"; .byte 'c'
link:
  liby.so: -shared y.o
  app: --gc-sections main.o liby.so
