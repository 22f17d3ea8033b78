# linkspec fuzz found: app: the export var1 has size 1, not 3
title: An export has its definition's address, size, type and binding
rule: export.attributes
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  z.s: |
    .data; .globl var1; .type var1,@object
    var1: .fill 3,1,'f'; .size var1,.-var1
  y.s: |
    .data; .globl var1_V1; .symver var1_V1,var1@V1,remove; .type var1_V1,@object
    var1_V1: .byte 'd'; .size var1_V1,.-var1_V1
  w.s: |
    .data; .globl var1_V1; .symver var1_V1,var1@@V1,remove; .type var1_V1,@object
    var1_V1: .byte 'c'; .size var1_V1,.-var1_V1
  libw.map: |
    V1 { }; V2 { };
  liby.map: |
    V1 { }; V2 { };
link:
  libw.so: -shared --version-script=libw.map w.o
  liby.so: -shared --version-script=liby.map y.o
  app: libw.so main.o z.o liby.so
