title: "--symbol-ordering-file orders the sections of each input rule among themselves"
rule: script.placement
needs: [-T sections.ld, --symbol-ordering-file]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .globl first, second, third
    .section .item.a, "a"
    first: .quad 0x1111111111111111
    .section .item.b, "a"
    second: .quad 0x2222222222222222
    .section .later, "a"
    third: .quad 0x3333333333333333
    .section .note.GNU-stack, "", %progbits
  order.txt: |
    third
    second
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : { *(.item.*) *(.later) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: --symbol-ordering-file=order.txt -T app.ld main.o parts.o
expect:
  app:
    symbols: {second: {value: 0x500000}, first: {value: 0x500008}, third: {value: 0x500010}}
