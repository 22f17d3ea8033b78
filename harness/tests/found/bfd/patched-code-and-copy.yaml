# linkspec fuzz found: a sound link was refused: the linker exited with 1
title: A link that breaks no rule succeeds and writes its output
rule: link.sound-link-succeeds
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      lea var2(%rip),%rax
      ret
  y.s: |
    .globl use_y; .type use_y,@function; use_y:
      movabs $var2,%rax
      ret
  x.s: |
    .data; .globl var2; .type var2,@object
    var2: .byte 'a'; .size var2,.-var2
link:
  libx.so: -shared x.o
  partial.o: -r main.o y.o
  app: -pie partial.o libx.so
when:
- dialect: {text-relocations: accepted}
  expect:
    app:
      header: {type: dyn}
