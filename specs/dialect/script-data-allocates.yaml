title: "A data statement may or may not make unloaded inputs loaded"
rule: script.data
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .probe, ""
    .byte 1
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .probe 0x500000 : { *(.probe) BYTE(2) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
when:
  - dialect: {script-data-allocates: loaded}
    expect:
      app:
        sections: {.probe: {flags: A}}
  - dialect: {script-data-allocates: unloaded}
    expect:
      app:
        sections: {.probe: {flags: ""}}
