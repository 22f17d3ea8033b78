title: "INPUT_SECTION_FLAGS picks sections by their flags"
rule: script.placement
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .part.one, "aw"
    .globl one
    one: .byte 1
    .section .part.two, "a"
    .globl two
    two: .byte 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .fixed 0x500000 : { INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *(.part.*) }
      .changing 0x600000 : { *(.part.*) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {one: {value: 0x600000}, two: {value: 0x500000}}
