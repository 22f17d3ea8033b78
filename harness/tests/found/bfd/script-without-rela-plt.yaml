# linkspec fuzz found: app: R_X86_64_GLOB_DAT at 0x601158 is in DT_JMPREL, but cannot be bound lazily
title: Each dynamic relocation has a known type, and patches a place that the link asks to have patched
rule: relocation.dynamic-is-valid
needs: [-T app.ld]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      call fn1@PLT
      mov var1@GOTPCREL(%rip),%rax
      ret
    .text; .globl fn1; .type fn1,@gnu_indirect_function
    fn1: lea 1f(%rip),%rax; ret; 1: mov $'z',%eax; ret; .size fn1,.-fn1
  a.s: |
    .data; .globl var1; .type var1,@object
    var1: .byte 'b'; .size var1,.-var1
  app.ld: |
    ENTRY(_start) SECTIONS {
      . = 0x400000 + SIZEOF_HEADERS; .text : {  *(.text .text.*) }
      . = 0x500000; .rodata : { *(.rodata .rodata.*) }
      . = 0x600000; .data :  { . += 0x1001; *(.data .data.*) }
      . = 0x700000; .bss : { *(.bss COMMON) }
    }
link:
  liba.so: -shared a.o
  app: -T app.ld main.o liba.so
