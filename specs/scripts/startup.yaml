title: "STARTUP names the first input of the link"
rule: script.inputs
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
    STARTUP(early.o)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : { *(.item) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: late.o main.o -T app.ld
expect:
  app:
    symbols: {late: {value: 0x500001}}
