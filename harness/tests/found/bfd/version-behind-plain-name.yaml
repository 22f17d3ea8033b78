# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .symver tls2_of_V2,tls2@V2
    .globl main; .type main,@function; main:
      mov tls2_of_V2@gottpoff(%rip),%rax; add %fs:0,%rax
      ret
  a.s: |
    .section .tdata,"awT",@progbits; .globl tls2; .type tls2,@tls_object
    tls2: .byte 'a'; .size tls2,.-tls2
  b.s: |
    .section .tdata,"awT",@progbits; .globl tls2_V2; .symver tls2_V2,tls2@@V2,remove; .type tls2_V2,@tls_object
    tls2_V2: .byte 'c'; .size tls2_V2,.-tls2_V2
  libb.map: |
    V1 { }; V2 { };
link:
  libb.so: -shared --version-script=libb.map b.o
  liba.so: -shared a.o
  app: main.o liba.so libb.so
