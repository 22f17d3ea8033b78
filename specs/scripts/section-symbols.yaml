title: "Symbols mark a section's bounds, and ADDR and SIZEOF may look ahead to it"
rule: script.assignment
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern char early_start[], early_size[], data_start[], data_end[], bss_start[], bss_end[];
    char data[24] = {1}, zeros[16];
    static int apart(char *a, char *b) { return a != b; }
    int main(void) {
      if (apart(early_start, data) || apart(data_start, data) || apart(bss_start, zeros)) return 1;
      return (long)early_size + (data_end - data_start) + (bss_end - bss_start);
    }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      early_start = ADDR(.data);
      early_size = SIZEOF(.data);
      . = 0x500000;
      .data : { data_start = .; *(.data) data_end = .; }
      .bss : { bss_start = .; *(.bss) }
      bss_end = .;
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
run:
  exit: 64
