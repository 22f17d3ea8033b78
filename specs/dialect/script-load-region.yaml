title: "AT> may or may not hold for the sections that follow"
rule: script.load-address
needs: [-T memory.ld]
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .first, "aw"
    .byte 1
    .section .probe, "aw"
    .balign 16
    .byte 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    MEMORY {
      code (x) : ORIGIN = 0x400000, LENGTH = 64K
      rom (r) : ORIGIN = 0x500000, LENGTH = 64K
      ram (w) : ORIGIN = 0x600000, LENGTH = 64K
    }
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .first : { *(.first) } > ram AT> rom
      .probe : { *(.probe) } > ram
      mark = LOADADDR(.probe);
      /DISCARD/ : { *(.eh_frame .note.gnu.property) }
    }
link:
  app: -T app.ld main.o parts.o
when:
  - dialect: {script-load-region: region}
    expect:
      app:
        symbols: {mark: {value: 0x500001}}
  - dialect: {script-load-region: own}
    expect:
      app:
        symbols: {mark: {value: 0x600010}}
  - dialect: {script-load-region: shifted}
    expect:
      app:
        symbols: {mark: {value: 0x500010}}
