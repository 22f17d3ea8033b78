title: "TYPE gives a section of data statements its type"
rule: script.section-type
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .note.own 0x500000 (TYPE = SHT_NOTE) : ALIGN(4) { LONG(4) LONG(0) LONG(7) LONG(0x636261) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    sections: {.note.own: {type: note}}
