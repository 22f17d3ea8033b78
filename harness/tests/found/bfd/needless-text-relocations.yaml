# linkspec fuzz found: app: the output is marked as having text relocations, but has none
title: A dynamic tag or flag that changes how a file is loaded is there only if an option or an input calls for it, and a library with initial-exec TLS has DF_STATIC_TLS
rule: structure.dynamic-tags
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .weak var1
    .globl main; .type main,%function; main:
      mov var1@GOTPCREL(%rip),%rax
      .pushsection .rodata; .balign 8; 1: .quad var1; .popsection; mov 1b(%rip),%rax
      ret
  a.s: |
    # Nothing.
link:
  liba.so: -shared a.o
  app: main.o liba.so
