# linkspec fuzz found: app: DT_NEEDED lists liba.so, which is --as-needed and meets no reference
title: An --as-needed library is listed only if it meets a reference
rule: library.as-needed
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov __start_set@GOTPCREL(%rip),%rax
      ret
    .section set,"a",@progbits,unique,1; .byte 'h'
  a.s: |
    .section set,"aw"; .byte 'b'
  d.s: |
    .globl use_d; .type use_d,@function; use_d:
      mov __start_set@GOTPCREL(%rip),%rax
      ret
link:
  libd.so: -shared d.o
  liba.so: -shared a.o libd.so
  app: main.o --as-needed liba.so --no-as-needed libd.so
