title: "A pattern picks files by name, and EXCLUDE_FILE leaves one for later"
rule: script.placement
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern const int first[], last[];
    int main(void) {
      int digits = 0;
      for (const int *entry = first; entry < last; entry++) digits = 10 * digits + *entry;
      return digits == 3241 ? 42 : 1;
    }
  tail.s: |
    .section .item, "a"
    .long 1
    .section .note.GNU-stack, "", %progbits
  middle.s: |
    .section .item, "a"
    .long 2
    .section .note.GNU-stack, "", %progbits
  head.s: |
    .section .item, "a"
    .long 3
    .section .note.GNU-stack, "", %progbits
  rest.s: |
    .section .item, "a"
    .long 4
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .table : ALIGN(4) {
        first = .;
        *head.o(.item)
        *(EXCLUDE_FILE(*tail.o) .item)
        *(.item)
        last = .;
      }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o tail.o middle.o head.o rest.o
run:
  exit: 42
