# linkspec fuzz found: app: the program headers are not loaded, and the loader reads them
title: Loadable segments ascend, do not overlap, and have addresses congruent to their offsets
rule: structure.segments
needs: [-T app.ld]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      .pushsection .rodata.far,"a"; 1: .quad fn1-.; .popsection; lea 1b(%rip),%rax; add (%rax),%rax
      ret
  f.s: |
    .text; .balign 65536; .globl fn1; .type fn1,@function
    fn1: mov $'c',%eax; ret; .size fn1,.-fn1
  g.s: |
    # Nothing.
  app.ld: |
    ENTRY(_start) SECTIONS {
      . = 0x400000 + SIZEOF_HEADERS; .text : {  *(.text .text.*) }
      . = 0x500000; .rodata : { *(.rodata .rodata.*) }
      . = 0x600000; .data :  {  *(.data .data.*) }
      . = 0x700000; .bss : { *(.bss COMMON) }
      ASSERT(SIZEOF(.text) > 0, "no code")
    }
link:
  libg.so: -shared g.o
  app: -T app.ld main.o f.o libg.so
