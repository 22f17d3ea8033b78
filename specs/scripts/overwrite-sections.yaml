title: "OVERWRITE_SECTIONS replaces the description of a section"
rule: script.placement
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .globl one
    one: .byte 1
    .section .two, "a"
    .byte 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    OVERWRITE_SECTIONS { .table 0x500000 : { *(.two) *(.one) } }
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : { *(.one) *(.two) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {one: {value: 0x500001}}
