title: "An ASSERT that just holds lets the link through"
rule: script.assert
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    char table[64] = {42};
    int main(void) { return table[0]; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      .data 0x500000 : { *(.data) }
      ASSERT(SIZEOF(.data) <= 64, "the table is too large")
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
run:
  exit: 42
