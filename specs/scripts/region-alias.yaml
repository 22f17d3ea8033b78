title: "REGION_ALIAS gives a region a second name"
rule: script.memory
needs: [-T memory.ld]
sources:
  memory.ld: {file: probes/memory.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "aw"
    .long 1
    .section .two, "aw"
    .globl two
    two: .long 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    MEMORY {
      rom (rx) : ORIGIN = 0x400000, LENGTH = 64K
      ram (!rx) : ORIGIN = 0x600000, LENGTH = 64K
    }
    REGION_ALIAS("variables", ram)
    SECTIONS {
      .text : { *(.text .text.*) } > rom
      .first : { *(.one) } > ram
      .second : { *(.two) } > variables
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {two: {value: 0x600004}}
