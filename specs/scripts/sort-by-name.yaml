title: "SORT orders sections by name across files, as text and not as numbers"
rule: script.sort
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern const int first[], last[];
    int main(void) {
      int digits = 0;
      for (const int *entry = first; entry < last; entry++) digits = 10 * digits + *entry;
      return digits == 43152 ? 42 : 1;
    }
  a.s: |
    .section .item.b, "a"
    .long 1
    .section .item.c, "a"
    .long 2
    .section .item.9, "a"
    .long 3
    .section .note.GNU-stack, "", %progbits
  b.s: |
    .section .item.10, "a"
    .long 4
    .section .item.b, "a"
    .long 5
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .table : ALIGN(4) { first = .; *(SORT(.item.*)) last = .; }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o a.o b.o
run:
  exit: 42
