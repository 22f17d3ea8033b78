title: "An ASSERT that just fails stops the link"
rule: script.assert
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    char table[65] = {42};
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
expect:
  app:
    error: {kind: assertion}
