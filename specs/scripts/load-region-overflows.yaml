title: "Variables that fit where they run, but not where they are loaded, do not link"
rule: script.memory
needs: [-T memory.ld]
sources:
  memory.ld: {file: probes/memory.ld}
  main.c: |
    char table[2000] = {42};
    int main(void) { return table[0]; }
  app.ld: |
    ENTRY(_start)
    MEMORY {
      rom (rx) : ORIGIN = 0x400000, LENGTH = 1K
      ram (rw) : ORIGIN = 0x600000, LENGTH = 4K
    }
    SECTIONS {
      .text : { *(.text) } > rom
      .data : { *(.data) } > ram AT> rom
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    error: {kind: overflow}
