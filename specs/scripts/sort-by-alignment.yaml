title: "SORT_BY_ALIGNMENT puts the strictest first, which leaves no padding"
rule: script.sort
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern const char first[], last[];
    __attribute__((section(".item.a"))) const char small = 1;
    __attribute__((section(".item.b"))) const long long large = 2;
    __attribute__((section(".item.c"))) const short medium = 3;
    int main(void) { return (last - first) + 10 * first[0]; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .table : { first = .; *(SORT_BY_ALIGNMENT(.item.*)) last = .; }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame .note.gnu.property) }
    }
link:
  app: -T app.ld main.o
run:
  exit: 31
