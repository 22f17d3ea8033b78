title: Each far branch gets a thunk to its own target, be that a PLT entry, a namesake or a place within a function
rule: relocation.value
arch: [aarch64]
needs: [-T sections.ld]
cflags: -Wa,--noexecstack
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  part.h: |
    #include "linkspec-cpu.h"
    .text
    .type own, @function
    own: result NUMBER
      ret
    .section .far, "ax"
    .globl NAME
    .type NAME, @function
    NAME: b own
  one.S: {text: '#include "part.h"', cflags: -DNAME=one -DNUMBER=1}
  two.S: {text: '#include "part.h"', cflags: -DNAME=two -DNUMBER=2}
  lib.c: "int three(void) { return 3; }"
  main.S: |
    #include "linkspec-cpu.h"
    .type pair, @function
    .globl pair
    pair: result 0
      ret
      result 1
      ret
    .section .far, "ax"
    .globl main
    .type main, @function
    main: open_frame
      bl one; digit
      bl two; digit
      bl three; digit
      bl pair+8; digit
      close_frame
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000 + SIZEOF_HEADERS;
      .plt : { *(.plt) }
      .text : { *(.text) }
      . = 0x500000;
      .dynamic : { *(.dynamic) }
      .data : { *(.data) }
      .far 0x20000000 : { *(.far) }
    }
link:
  libthree.so: -shared lib.o
  app: -z norelro -T app.ld main.o one.o two.o libthree.so
run:
  exit: 109 # 1 2 3 1
