title: "BYTE, SHORT, LONG and QUAD store numbers and addresses end to end"
rule: script.data
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern const struct __attribute__((packed)) {
      char tag, version; short flags; int size; const int *start;
    } header;
    __attribute__((section(".tag"))) const char tag = 0x7e;
    int start = 26;
    int main(void) { return *header.start + header.size; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .header : { header = .; *(.tag) BYTE(0x11) SHORT(0x3322) LONG(SIZEOF(.header)) QUAD(start) }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    sections: {.header: {size: 16, contains: {hex: 7e 11 22 33 10 00 00 00}}}
run:
  exit: 42
