# linkspec fuzz found: libe.so: version V1 is not defined
title: A version script gives each name a version or makes it local, and an exact name beats a pattern
rule: version.script
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  e.s: |
    # Nothing.
  libe.map: |
    V1 { }; V2 { local: var*; };
link:
  libe.so: -shared --version-script=libe.map e.o
  app: main.o libe.so
