title: "An OVERLAY defines the bounds of each section's load address"
rule: script.overlay
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern char __load_start_second[], __load_stop_second[];
    char *bounds[] = {__load_start_second, __load_stop_second};
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .long 1, 2
    .section .two, "a"
    .long 3
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      OVERLAY 0x500000 : AT(0x700000) { .first { *(.one) } .second { *(.two) } }
      .data 0x600000 : AT(0x600000) { *(.data .data.* .sdata) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {__load_start_second: {value: 0x700008}, __load_stop_second: {value: 0x70000c}}
