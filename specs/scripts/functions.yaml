title: "ALIGNOF and LOG2CEIL, and the forms of a number"
rule: script.expression
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .balign 32
    .byte 1
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : { *(.one) }
      strictness = ALIGNOF(.table);
      bits = LOG2CEIL(513);
      numbers = 10h + 2K;
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {strictness: {value: 0x20}, bits: {value: 0xa}, numbers: {value: 0x810}}
