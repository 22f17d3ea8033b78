# linkspec fuzz found: --defsym:1: var2, in .symtab, is at 0x600000, and should be at 0x700000 to 0x700003
title: An assignment defines a symbol with its expression's value, and HIDDEN keeps it from being exported
rule: script.assignment
needs: [--defsym=var2=var1, -T app.ld]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,%function; main:
      ret
  a.s: |
    .comm var1,3,1
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 + SIZEOF_HEADERS : { *(.text .text.*) }
      .rodata 0x500000 : { *(.rodata .rodata.*) }
      .data 0x600000 : { PROVIDE(var1 = .); BYTE(0) *(.data .data.*) }
      .tdata : { *(.tdata .tdata.*) }
      .tbss : { *(.tbss .tbss.*) }
      .bss 0x700000 : { *(.bss COMMON) }
    }
link:
  app: --defsym=var2=var1 -T app.ld main.o a.o
