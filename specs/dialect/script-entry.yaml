title: "Under a script with no ENTRY, a program starts at .text or at _start"
rule: script.entry
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .first, "ax"
    .globl mark
    mark: .long 0x01020304, 0x05060708
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    SECTIONS { .text 0x400000 : { *(.first) *(.text .text.*) } /DISCARD/ : { *(.eh_frame) } }
link:
  app: -T app.ld main.o parts.o
when:
  - dialect: {script-entry: text}
    expect:
      app:
        header: {entry: mark}
  - dialect: {script-entry: _start}
    expect:
      app:
        header: {entry: _start}
