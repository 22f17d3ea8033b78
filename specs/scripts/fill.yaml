title: "The gaps of a section hold its fill, which is big-endian"
rule: script.fill
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .byte 1
    .section .two, "a"
    .balign 16
    .byte 2
    .section .three, "a"
    .byte 3
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : { *(.one) . += 7; *(.two) } =0x11223344,
      .more 0x500100 : { FILL(0x55667788) *(.three) . += 4; BYTE(9) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    sections:
      .table: {contains: {hex: 01 11 22 33 44 11 22 33}}
      .more: {contains: {hex: 03 55 66 77 88 09}}
