title: "BLOCK and NEXT align the location counter, and SQUAD stores a signed number"
rule: script.expression
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table BLOCK(0x100000) : { first = .; SQUAD(-2) }
      next = NEXT(0x100);
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    sections: {.table: {contains: {hex: fe ff ff ff ff ff ff ff}}}
    symbols: {first: {value: 0x500000}, next: {value: 0x500100}}
