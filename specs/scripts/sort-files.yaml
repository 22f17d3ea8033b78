title: "SORT round a file pattern orders the files by name"
rule: script.sort
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  late.s: |
    .section .item, "a"
    .globl late
    late: .byte 1
    .section .note.GNU-stack, "", %progbits
  early.s: |
    .section .item, "a"
    .byte 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : { SORT(*)(.item) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o late.o early.o
expect:
  app:
    symbols: {late: {value: 0x500001}}
