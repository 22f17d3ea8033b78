title: "ENTRY chooses where the program starts"
rule: script.entry
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    #include "linkspec-cpu.h"
    void begin(void) { system_call(SYSTEM_EXIT, 7, 0, 0); }
    void other(void) { system_call(SYSTEM_EXIT, 9, 0, 0); }
    int main(void) { return 1; }
  app.ld: |
    ENTRY(begin)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    header: {entry: begin}
run:
  exit: 7
