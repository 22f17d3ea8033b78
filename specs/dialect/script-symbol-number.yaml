title: "Inside a section, a number for a symbol counts from the section or from zero"
rule: script.assignment
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .probe 0x500000 : { BYTE(1) mark = 4; }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-symbol-number: section}
    expect:
      app:
        symbols: {mark: {value: 0x500004}}
  - dialect: {script-symbol-number: zero}
    expect:
      app:
        symbols: {mark: {value: 0x4}}
