# linkspec fuzz found: the linker died of SIGSEGV
title: SUBALIGN may be used with --gc-sections
rule: link.ends-cleanly
needs: [--gc-sections, -T app.ld]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,%function; main:
      ret
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 + SIZEOF_HEADERS : { *(.text .text.*) }
      .rodata 0x500000 : { *(.rodata .rodata.*) }
      .data 0x600000 : SUBALIGN(0x4000) { *(.data .data.*) }
      .tdata : { *(.tdata .tdata.*) }
      .tbss : { *(.tbss .tbss.*) }
      .bss 0x700000 : { *(.bss COMMON) }
    }
link:
  app: --gc-sections -T app.ld main.o
