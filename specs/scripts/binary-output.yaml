title: "--oformat binary writes each section at its load address, with no headers"
rule: link.binary-output
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .ascii "first"
    .section .two, "aw"
    .ascii "second"
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x400400 : { *(.one) }
      .data 0x600000 : AT(0x400410) { *(.two) }
      /DISCARD/ : { *(.eh_frame .note.gnu.property) }
    }
link:
  app: --oformat binary -T app.ld main.o parts.o
expect:
  app:
    resolves: {main: main.o}
