title: "A number with a leading zero is octal or decimal"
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
      mark = 010;
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-leading-zero: octal}
    expect:
      app:
        symbols: {mark: {value: 0x8}}
  - dialect: {script-leading-zero: decimal}
    expect:
      app:
        symbols: {mark: {value: 0xa}}
