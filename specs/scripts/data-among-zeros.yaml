title: "LONG stores its value even in a section whose inputs are all zeros"
rule: script.data
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern int mark;
    int main(void) { return mark; }
  parts.s: |
    .section .zeros, "aw", %nobits
    .zero 8
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) *(.rodata .rodata.* .srodata*) }
      .data 0x500000 : { *(.data .data.* .sdata*) *(.got*) }
      .table 0x600000 : { *(.zeros) mark = .; LONG(42) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
run: {exit: 42}
