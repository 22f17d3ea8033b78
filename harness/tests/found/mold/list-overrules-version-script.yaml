# linkspec fuzz found: libb.so: var3 is exported, though the link makes it local
title: A version script gives each name a version or makes it local, and an exact name beats a pattern
rule: version.script
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  b.s: |
    .data; .globl var3; .type var3,@object
    var3: .byte 'e'; .size var3,.-var3
  libb.map: |
    V1 { local: var3; }; V2 { };
  libb.list: |
    { var3; };
link:
  libb.so: -shared --version-script=libb.map --dynamic-list=libb.list b.o
  app: main.o libb.so
