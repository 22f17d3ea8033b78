title: "A fill is as long as its digits, or four bytes long"
rule: script.fill
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .probe, "a"
    .byte 1
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .probe 0x500000 : { *(.probe) . += 4; BYTE(2) } =0x90,
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
when:
  - dialect: {script-fill-width: digits}
    expect:
      app:
        sections: {.probe: {contains: {hex: 01 90 90 90 90 02}}}
  - dialect: {script-fill-width: word}
    expect:
      app:
        sections: {.probe: {contains: {hex: 01 00 00 00 90 02}}}
