# linkspec fuzz found: app: other modules are given another address for fn3
title: A symbol has one address, however it is reached
rule: relocation.one-address
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
  e.s: |
    .globl use_e; .type use_e,@function; use_e:
      call fn3@PLT
      ret
  f.s: |
    .globl use_f; .type use_f,@function; use_f:
      lea fn3(%rip),%rax
      ret
    .text; .globl fn3; .type fn3,@gnu_indirect_function
    fn3: lea 1f(%rip),%rax; ret; 1: mov $'a',%eax; ret; .size fn3,.-fn3
link:
  libe.so: -shared e.o
  app: -pie main.o libe.so f.o
