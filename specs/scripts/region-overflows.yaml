title: "Sections that need one byte more than their region has do not link"
rule: script.memory
needs: [-T memory.ld]
sources:
  memory.ld: {file: probes/memory.ld}
  main.c: |
    char table[32] = {2}, zeros[33];
    int main(void) { return table[0] + zeros[0]; }
  app.ld: |
    ENTRY(_start)
    MEMORY {
      rom (rx) : ORIGIN = 0x400000, LENGTH = 64K
      ram (rw) : ORIGIN = 0x600000, LENGTH = 64
    }
    SECTIONS {
      .text : { *(.text) } > rom
      .data : { *(.data) } > ram
      .bss : { *(.bss) } > ram
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    error: {kind: overflow}
