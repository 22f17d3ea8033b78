title: "SEGMENT_START gives the address of -Ttext-segment, or else its default"
rule: script.segment-start
needs: [-T sections.ld, -Ttext-segment=0x700000]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = SEGMENT_START("text-segment", 0x400000);
      .text : { first = .; *(.text .text.*) }
      . = SEGMENT_START("other-segment", 0x900000);
      .table : { second = .; LONG(1) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -Ttext-segment=0x700000 -T app.ld main.o
expect:
  app:
    symbols: {first: {value: 0x700000}, second: {value: 0x900000}}
