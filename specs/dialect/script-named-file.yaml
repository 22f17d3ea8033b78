title: "A file that a rule names may or may not become an input"
rule: script.inputs
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .globl mark
    mark: .byte 1
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .probe 0x500000 : { BYTE(2) parts.o(.one) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-named-file: opened}
    expect:
      app:
        symbols: {mark: {value: 0x500001}}
  - dialect: {script-named-file: ignored}
    expect:
      app:
        symbols: {mark: absent}
