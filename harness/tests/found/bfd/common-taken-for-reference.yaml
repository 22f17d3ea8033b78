# linkspec fuzz found: the link of app was refused, but not in words that name use_i
title: A refused link names the symbol at fault, in any words
rule: link.error-names-symbol
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      call use_i@PLT
      ret
  d.s: |
    # Nothing.
  i.s: |
    .globl use_i; .type use_i,@function; use_i:
      ret
    .data; .globl var2; .type var2,@object
    var2: .byte 'e'; .size var2,.-var2
  j.s: |
    .comm var2,1,1
  libi.map: |
    V1 { }; V2 { global: var*; };
link:
  libi.so: -shared --version-script=libi.map i.o
  libd.so: -shared d.o libi.so
  app: --as-needed libi.so --no-as-needed main.o libd.so j.o
when:
- dialect: {as-needed-before-use: dropped}
  expect:
    app:
      error: {kind: undefined, symbol: use_i}
