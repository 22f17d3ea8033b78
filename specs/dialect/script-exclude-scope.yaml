title: "EXCLUDE_FILE applies to the next pattern, or to the rest of the list"
rule: script.placement
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .byte 1
    .section .two, "a"
    .globl mark
    mark: .byte 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .probe 0x500000 : { *(EXCLUDE_FILE(*parts.o) .one .two) *(.one .two) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
when:
  - dialect: {script-exclude-scope: next}
    expect:
      app:
        symbols: {mark: {value: 0x500000}}
  - dialect: {script-exclude-scope: rest}
    expect:
      app:
        symbols: {mark: {value: 0x500001}}
