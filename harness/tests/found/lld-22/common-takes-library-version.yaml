# linkspec fuzz found: libmain.so: var1@@V2 is exported, and should be var1
title: A version script gives each name a version or makes it local, and an exact name beats a pattern
rule: version.script
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,%function; main:
      ret
  z.s: |
    .data; .globl var1; .type var1,%object
    var1: .byte 'b'; .size var1,.-var1
  y.s: |
    .comm var1,1,1
  libz.map: |
    V1 { }; V2 { global: var1; };
  libmain.map: |
    V1 { }; V2 { global: extern "C++" { inner::*; }; };
link:
  libz.so: -shared --version-script=libz.map z.o
  libmain.so: -shared --version-script=libmain.map main.o libz.so y.o
