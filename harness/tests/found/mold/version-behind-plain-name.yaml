# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .symver var2_of_V2,var2@V2
    .globl main; .type main,@function; main:
      mov var2_of_V2@GOTPCREL(%rip),%rax
      ret
  y.s: |
    .data; .globl var2; .type var2,@object
    var2: .byte 'i'; .size var2,.-var2
  w.s: |
    .data; .globl var2_V2; .symver var2_V2,var2@@V2,remove; .type var2_V2,@object
    var2_V2: .byte 'h'; .size var2_V2,.-var2_V2
  libw.map: |
    V1 { }; V2 { };
link:
  libw.so: -shared --version-script=libw.map w.o
  liby.so: -shared y.o
  app: main.o liby.so libw.so
