# linkspec fuzz found: app: there is no PT_GNU_EH_FRAME, despite --eh-frame-hdr
title: The search table lists every unwind record, in order of address
rule: unwind.search-table
needs: [--eh-frame-hdr, -T app.ld]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      ret
    .text; .globl fn1; .type fn1,@function
    fn1: .cfi_startproc; mov $'e',%eax; ret; .cfi_endproc; .size fn1,.-fn1
  d.s: |
    # Nothing.
  app.ld: |
    ENTRY(_start) SECTIONS {
      . = 0x400000 + SIZEOF_HEADERS; .text : { *(EXCLUDE_FILE(main.o) .text) *(.text .text.*) }
      . = 0x500000; .rodata : { *(.rodata .rodata.*) }
      . = 0x600000; .data :  {  *(.data .data.*) }
      . = 0x700000; .bss : { *(.bss COMMON) }
    }
link:
  libd.so: -shared d.o
  app: --eh-frame-hdr -T app.ld main.o libd.so
