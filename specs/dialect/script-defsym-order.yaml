title: "A --defsym that follows the script is carried out after it, or before it"
rule: resolution.defsym
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      mark = DEFINED(late) ? 1 : 2;
      seen = DEFINED(both) ? 1 : 2;
      both = 3;
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld --defsym late=5 --defsym both=6 main.o
when:
  - dialect: {script-defsym-order: after}
    expect:
      app:
        symbols: {mark: {value: 0x2}, seen: {value: 0x2}, both: {value: 0x6}}
  - dialect: {script-defsym-order: before}
    expect:
      app:
        symbols: {mark: {value: 0x1}, seen: {value: 0x1}, both: {value: 0x6}}
  - dialect: {script-defsym-order: before-if-unassigned}
    expect:
      app:
        symbols: {mark: {value: 0x1}, seen: {value: 0x2}, both: {value: 0x6}}
