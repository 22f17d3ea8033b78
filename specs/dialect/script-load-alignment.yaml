title: "The load address of AT> may or may not be aligned as the inputs ask"
rule: script.load-address
needs: [-T memory.ld]
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .odd, "a"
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
      .odd : { *(.odd) } > rom
      .probe : { *(.probe) } > ram AT> rom
      mark = LOADADDR(.probe);
      /DISCARD/ : { *(.eh_frame .note.gnu.property) }
    }
link:
  app: -T app.ld main.o parts.o
when:
  - dialect: {script-load-alignment: stated}
    expect:
      app:
        symbols: {mark: {value: 0x500001}}
  - dialect: {script-load-alignment: inputs}
    expect:
      app:
        symbols: {mark: {value: 0x500010}}
