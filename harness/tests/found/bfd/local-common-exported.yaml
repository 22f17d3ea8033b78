# linkspec fuzz found: libmain.so: var1 is exported, though the link makes it local
title: A version script gives each name a version or makes it local, and an exact name beats a pattern
rule: version.script
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  y.s: |
    .comm var1,1,1
  u.s: |
    .comm var1,1,1
  libmain.map: |
    V1 { local: var1; }; V2 { };
link:
  liby.so: -shared y.o
  libmain.so: -shared --version-script=libmain.map main.o liby.so u.o
