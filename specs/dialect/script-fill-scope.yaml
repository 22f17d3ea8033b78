title: "FILL applies to what follows it, or to its whole section"
rule: script.fill
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .probe 0x500000 : { FILL(0x11111111) BYTE(1) . += 4; BYTE(2) FILL(0x22222222) . += 4; }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-fill-scope: following}
    expect:
      app:
        sections: {.probe: {contains: {hex: 01 11 11 11 11 02}}}
  - dialect: {script-fill-scope: section}
    expect:
      app:
        sections: {.probe: {contains: {hex: 01 22 22 22 22 02}}}
