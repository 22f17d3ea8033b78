# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      movabs $__stop_set,%rax
      ret
    .section set,"aw"; .byte 'c'
  y.s: |
    .globl use_y; .type use_y,@function; use_y:
      mov __stop_set@GOTPCREL(%rip),%rax
      ret
    .section set,"aw"; .byte 'b'
link:
  liby.so: -shared y.o
  app: -pie main.o liby.so
when:
- dialect: {text-relocations: accepted}
  expect:
    app:
      header: {type: dyn}
