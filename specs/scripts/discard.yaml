title: "/DISCARD/ drops what it matches first, and the undefined names that only that uses"
rule: script.discard
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int missing(void);
    __attribute__((section(".junk.text"))) const char junk[] = "this text is discarded";
    __attribute__((section(".junk.code"))) int unused(void) { return missing(); }
    __attribute__((section(".junk.saved"))) const int saved[] = {42};
    int main(int argc, char **argv) { return saved[argc - 1]; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .saved : { *(.junk.saved) }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.junk.*) *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    lacks: this text is discarded
run:
  exit: 42
