title: "A section whose contents have passed the place that the counter is moved to does not link"
rule: script.location-counter
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    char table[32] = {1};
    int main(void) { return table[0]; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      .data 0x500000 : { first = .; *(.data) . = first + 16; }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    error: {kind: overflow}
