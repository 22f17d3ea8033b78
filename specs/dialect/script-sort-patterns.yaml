title: "Two SORT patterns of one rule are sorted together, or one after the other"
rule: script.sort
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .globl mark
    mark: .byte 1
    .section .two, "a"
    .byte 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .probe 0x500000 : { *(SORT(.two*) SORT(.one*)) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
when:
  - dialect: {script-sort-patterns: together}
    expect:
      app:
        symbols: {mark: {value: 0x500000}}
  - dialect: {script-sort-patterns: apart}
    expect:
      app:
        symbols: {mark: {value: 0x500001}}
