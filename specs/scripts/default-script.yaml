title: "-dT names a script that counts only if there is no -T"
rule: script.inputs
needs: [-T sections.ld, -dT sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 : { mark = .; LONG(1) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -dT app.ld main.o
  other: -dT app.ld -T sections.ld -e _start main.o
expect:
  app:
    symbols: {mark: {value: 0x500000}}
  other:
    symbols: {mark: absent}
