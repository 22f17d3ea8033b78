title: "Division is signed or unsigned"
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
      mark = (-8 / 2 >> 60) & 15;
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-division: signed}
    expect:
      app:
        symbols: {mark: {value: 0xf}}
  - dialect: {script-division: unsigned}
    expect:
      app:
        symbols: {mark: {value: 0x7}}
