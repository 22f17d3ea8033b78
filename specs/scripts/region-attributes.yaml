title: "A section that names no region goes to the first whose attributes it has"
rule: script.memory
needs: [-T memory.ld]
sources:
  memory.ld: {file: probes/memory.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "aw"
    .globl one
    one: .long 1
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    MEMORY {
      rom (rx) : ORIGIN = 0x400000, LENGTH = 64K
      ram (w) : ORIGIN = 0x600000, LENGTH = 64K
    }
    SECTIONS {
      .text : { *(.text .text.*) }
      .table : { *(.one) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {one: {value: 0x600000}}
run:
  exit: 42
