# linkspec fuzz found: app: tls3 is imported weakly, though a reference to it is strong
title: An import is weak exactly if every reference to it is weak
rule: import.weak-stays-weak
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .section .tdata,"awTG",@progbits,shared,comdat; .globl tls2; .type tls2,@tls_object
    tls2: .byte 'c'; .size tls2,.-tls2
  z.s: |
    .section .tdata,"awTG",@progbits,shared,comdat; .weak tls3; .type tls3,@tls_object
    tls3: .byte 'b'; .size tls3,.-tls3
  y.s: |
    .section .tdata,"awT",@progbits; .globl tls3; .type tls3,@tls_object
    tls3: .byte 'a'; .size tls3,.-tls3
  x.s: |
    .globl use_x; .type use_x,@function; use_x:
      mov tls3@gottpoff(%rip),%rax; add %fs:0,%rax
      ret
link:
  liby.so: -shared y.o
  app: main.o z.o liby.so x.o
