title: "INCLUDE reads a file wherever a statement may stand"
rule: script.include
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .globl one
    one: .byte 1
    .section .note.GNU-stack, "", %progbits
  base.ld: |
    base = 0x500000;
  body.ld: |
    BYTE(7) *(.one)
  app.ld: |
    ENTRY(_start)
    INCLUDE base.ld
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table base : {
        INCLUDE body.ld
      }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {one: {value: 0x500001}}
