title: "CONSTRUCTORS stands for nothing in ELF"
rule: script.placement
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
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : { *(.one) CONSTRUCTORS SORT(CONSTRUCTORS) *(.two) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {two: {value: 0x500001}}
