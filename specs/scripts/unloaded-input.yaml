title: "An input that is not marked to be loaded is loaded if it goes among those that are"
rule: script.placement
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern const char two;
    int main(void) { return two; }
  parts.s: |
    .section .one, "a"
    .byte 1
    .section .two, ""
    .globl two
    two: .byte 42
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : { *(.one) *(.two) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
run:
  exit: 42
