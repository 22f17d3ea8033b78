title: "SUBALIGN replaces the alignment of each input, be it stricter or not"
rule: script.subalign
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .byte 1
    .section .two, "a"
    .globl two
    two: .byte 2
    .section .three, "a"
    .globl three
    three: .balign 64
    .byte 3
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : SUBALIGN(4) { *(.one) *(.two) *(.three) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {two: {value: 0x500004}, three: {value: 0x500008}}
