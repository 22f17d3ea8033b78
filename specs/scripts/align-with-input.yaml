title: "ALIGN_WITH_INPUT pads the load address as much as the run address"
rule: script.load-address
needs: [-T memory.ld]
sources:
  memory.ld: {file: probes/memory.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "aw"
    .byte 1
    .section .two, "aw"
    .balign 16
    .byte 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    MEMORY {
      rom (rx) : ORIGIN = 0x400000, LENGTH = 64K
      ram (!rx) : ORIGIN = 0x600000, LENGTH = 64K
    }
    SECTIONS {
      .text : { *(.text .text.*) } > rom
      .first : { *(.one) } > ram AT> rom
      .second : ALIGN_WITH_INPUT { *(.two) } > ram AT> rom
      apart = LOADADDR(.second) - LOADADDR(.first);
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {apart: {value: 0x10}}
