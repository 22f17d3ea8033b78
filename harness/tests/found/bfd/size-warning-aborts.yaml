# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
needs: [--defsym=var3=var1+1]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  b.s: |
    .data; .globl var3; .type var3,@object
    var3: .byte 'b'; .size var3,.-var3
  e.s: |
    .data; .globl var3; .type var3,@object
    var3: .fill 8,1,'a'; .size var3,.-var3
    .data; .globl var1; .type var1,@object
    var1: .byte 'd'; .size var1,.-var1
link:
  libb.so: -shared b.o
  app: --defsym=var3=var1+1 main.o libb.so e.o
