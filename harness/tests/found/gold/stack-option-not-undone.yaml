# linkspec fuzz found: the stack is executable, though -z noexecstack was given
title: The stack is executable only if an option or an object asks for it
rule: structure.stack
needs: [-z execstack, -z noexecstack]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
link:
  app: -z execstack -z noexecstack main.o
