title: "SORT_NONE keeps the order of the link, despite --sort-section"
rule: script.sort
needs: [-T sections.ld, --sort-section=name]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .kept.b, "a"
    .globl kept
    kept: .byte 1
    .section .kept.a, "a"
    .byte 2
    .section .sorted.b, "a"
    .globl sorted
    sorted: .byte 3
    .section .sorted.a, "a"
    .byte 4
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : { *(SORT_NONE(.kept.*)) *(.sorted.*) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: --sort-section=name -T app.ld main.o parts.o
expect:
  app:
    symbols: {kept: {value: 0x500000}, sorted: {value: 0x500003}}
