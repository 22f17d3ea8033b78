title: "Inside a section, a number for the location counter counts from the section or from zero"
rule: script.location-counter
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .probe 0x10000 : { BYTE(1) . = 0x10040; mark = .; BYTE(2) }
      .text 0x400000 : { *(.text .text.*) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-dot-number: section}
    expect:
      app:
        symbols: {mark: {value: 0x20040}}
  - dialect: {script-dot-number: zero}
    expect:
      app:
        symbols: {mark: {value: 0x10040}}
