title: "A NOLOAD section takes addresses, and its bytes are not loaded"
rule: script.noload
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern char after[];
    __attribute__((section(".scratch"))) char scratch[40] = "these bytes are never loaded";
    int two = 2;
    int main(void) { return two + (after - scratch); }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = 0x500000;
      .data : { *(.data) }
      .scratch 0x600000 (NOLOAD) : { *(.scratch) after = .; }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
run:
  exit: 42
