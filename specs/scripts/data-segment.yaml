title: "RELRO covers what stands between DATA_SEGMENT_ALIGN and DATA_SEGMENT_RELRO_END"
rule: script.data-segment
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    __attribute__((section(".data.rel.ro"))) int settled = 40;
    int changing = 1;
    int main(void) { return settled + ++changing; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));
      .data.rel.ro : { *(.data.rel.ro) }
      . = DATA_SEGMENT_RELRO_END(0, .);
      .data : { *(.data .sdata) }
      . = DATA_SEGMENT_END(.);
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -z relro -T app.ld main.o
expect:
  app:
    segments:
      - {type: gnu_relro, holds: .data.rel.ro}
run:
  exit: 42
