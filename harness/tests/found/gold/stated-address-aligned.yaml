# linkspec fuzz found: app.ld:3: the start of .text is at 0x402000, and should be at 0x400040 to 0x400740, in steps of 0x38
title: A section starts at its stated address, however its inputs are aligned
rule: script.address
needs: [-T app.ld]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,%function; main:
      ret
  y.s: |
    .text; .balign 8192; .globl fn1; .type fn1,%function
    fn1: mov $'b',%eax; ret; .size fn1,.-fn1
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 + SIZEOF_HEADERS : { *(.text .text.*) }
      .rodata 0x500000 : { *(.rodata .rodata.*) }
      .data 0x600000 : { *(.data .data.*) }
      .tdata : { *(.tdata .tdata.*) }
      .tbss : { *(.tbss .tbss.*) }
      .bss 0x700000 : { *(.bss COMMON) }
    }
link:
  app: -T app.ld main.o y.o
