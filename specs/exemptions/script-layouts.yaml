# None of these programs is run, as the scripts ask for layouts that need not load.
title: A linker follows a script whose layout breaks the usual rules
rule: script.address
needs: [-T sections.ld]
matrix:
  - at-zero:
      LAYOUT: ".text : { *(.text) } . = ALIGN(0x10000); .data : { *(.data) }"
    descending:
      LAYOUT: ".text 0x500000 : { *(.text) } .data 0x400000 : { *(.data) }"
    one-page:
      LAYOUT: ". = 0x400000; .text : { *(.text) } .data : { *(.data) }"
    no-headers:
      OPTIONS: -pie -z norelro
      LAYOUT: ".text 0x10000 : { *(.text) } .data 0x50000 : { *(.data) }"
    relro:
      OPTIONS: -pie -z relro
      LAYOUT: >-
        . = SIZEOF_HEADERS; .text : { *(.text) }
        . = ALIGN(0x10000); .dynamic : { *(.dynamic) } .data : { *(.data) }
    collected:
      OPTIONS: --gc-sections
      LAYOUT: ".text 0x400000 : { *(.text) } .eh_frame : { *(.eh_frame) } .data 0x500000 : { *(.data) }"
    misaligned:
      # gold rounds such an address up, which is a fault. It does not link for this CPU.
      arch: [riscv64]
      LAYOUT: ".text 0x400000 : { *(.text) } .data 0x500001 : { *(.data) }"
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    __attribute__((section(".data"))) int value = 42;
    int main(void) { return value; }
    void __libc_start_main(void) {} /* A bare-metal image would need none of these exemptions. */
  app.ld: "ENTRY(_start) SECTIONS { LAYOUT }"
link:
  app: OPTIONS -T app.ld main.o
expect:
  app:
    resolves: {value: main.o}
