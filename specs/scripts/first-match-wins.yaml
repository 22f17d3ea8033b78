title: "A section belongs to the first wildcard that matches it, not to the closest"
rule: script.placement
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern const int first[], last[];
    int main(void) {
      int digits = 0;
      for (const int *entry = first; entry < last; entry++) digits = 10 * digits + *entry;
      return digits == 2413 ? 42 : 1;
    }
  a.s: |
    .section .item.xa, "a"
    .long 1
    .section .item.b, "a"
    .long 2
    .section .item.long, "a"
    .long 3
    .section .item.ca, "a"
    .long 4
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .table : ALIGN(4) { first = .; *(.item.?) *(.item.[a-m]a) *(.item.*) last = .; }
      .unused : { *(.item.long) }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o a.o
expect:
  app:
    sections: {.table: {size: 16}}
run:
  exit: 42
