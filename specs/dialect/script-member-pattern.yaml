title: "A file pattern is tried on a member's name, or on its archive's and its own"
rule: script.placement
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
      .probe 0x500000 : { part?.o(.one) BYTE(2) *(.one) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  libparts.a: parts.o
  app: -T app.ld -u mark main.o libparts.a
when:
  - dialect: {script-member-pattern: member}
    expect:
      app:
        symbols: {mark: {value: 0x500000}}
  - dialect: {script-member-pattern: path}
    expect:
      app:
        symbols: {mark: {value: 0x500001}}
