# The link should have been refused: R_X86_64_32 against var2 cannot be made right at load time.
title: Code that needs a copy of a library's variable is refused under -z nocopyreloc
rule: relocation.needs-pic
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      mov $var2,%eax
      ret
  x.s: |
    .data; .globl var2; .type var2,@object
    var2: .byte 'a'; .size var2,.-var2
link:
  libx.so: -shared x.o
  app: -z nocopyreloc main.o libx.so
expect:
  app:
    error: {kind: needs-pic, symbol: var2}
