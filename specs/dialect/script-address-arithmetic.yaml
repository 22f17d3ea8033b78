title: "An operator works on an address, or on its offset in its section"
rule: script.expression
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .probe 0x500004 : { BYTE(1) . = (. + 15) & ~15; mark = .; BYTE(2) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-address-arithmetic: offset}
    expect:
      app:
        symbols: {mark: {value: 0x500014}}
  - dialect: {script-address-arithmetic: address}
    expect:
      app:
        symbols: {mark: {value: 0x500010}}
