# linkspec fuzz found: app: var2 is imported strongly, though every reference to it is weak
title: An import is weak exactly if every reference to it is weak
rule: import.weak-stays-weak
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .weak var2
    .globl main; .type main,@function; main:
      mov var2_a@GOTPCREL(%rip),%rax
      mov var2@GOTPCREL(%rip),%rax
      ret
  a.s: |
    .data; .globl var2; .type var2,@object
    var2: .byte 'a'; .size var2,.-var2
    .weak var2_a; .set var2_a,var2
link:
  liba.so: -shared a.o
  app: main.o liba.so
