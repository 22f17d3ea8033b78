title: "Two patterns in one list mingle in the order of the link, and two lists do not"
rule: script.placement
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern const int first[], last[];
    int main(void) {
      int digits = 0;
      for (const int *entry = first; entry < last; entry++) digits = 10 * digits + *entry;
      return digits == 13245768 ? 42 : 1;
    }
  a.s: |
    .section .one, "a"
    .long 1
    .section .two, "a"
    .long 3
    .section .three, "a"
    .long 5
    .section .four, "a"
    .long 6
    .section .note.GNU-stack, "", %progbits
  b.s: |
    .section .two, "a"
    .long 2
    .section .one, "a"
    .long 4
    .section .four, "a"
    .long 8
    .section .three, "a"
    .long 7
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .table : ALIGN(4) { first = .; *(.one .two) *(.three) *(.four) last = .; }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o a.o b.o
run:
  exit: 42
