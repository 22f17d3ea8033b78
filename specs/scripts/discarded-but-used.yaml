title: "Code that refers to a discarded section does not link"
rule: script.discard
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern int setting;
    int main(void) { return setting; }
  junk.c: |
    __attribute__((section(".junk"))) int setting = 3;
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      /DISCARD/ : { *(.junk) *(.eh_frame) }
    }
link:
  app: -T app.ld main.o junk.o
expect:
  app:
    error: {kind: discarded, symbol: setting}
