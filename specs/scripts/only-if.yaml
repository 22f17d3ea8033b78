title: "ONLY_IF_RO and ONLY_IF_RW choose between two descriptions"
rule: script.constraint
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .globl one
    one: .byte 1
    .section .two, "aw"
    .globl two
    two: .byte 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      . = 0x500000;
      .one : ONLY_IF_RO { *(.one) }
      .two : ONLY_IF_RO { *(.two) }
      . = 0x600000;
      .one : ONLY_IF_RW { *(.one) }
      .two : ONLY_IF_RW { *(.two) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {one: {value: 0x500000}, two: {value: 0x600000}}
