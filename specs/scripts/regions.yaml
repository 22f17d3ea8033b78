title: "Each region keeps its own next free address, and may be filled to the last byte"
rule: script.memory
needs: [-T memory.ld]
sources:
  memory.ld: {file: probes/memory.ld}
  main.c: |
    extern char top[];
    const int constant[] = {8};
    char table[32] = {2}, zeros[32];
    int main(int argc, char **argv) { return constant[argc - 1] + table[0] + (top - zeros); }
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
      .rodata : ALIGN(0x1000) { *(.rodata .srodata) } > rom
      top = ORIGIN(ram) + LENGTH(ram);
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    symbols:
      table: {value: 0x600000}
      zeros: {value: 0x600020}
run:
  exit: 42
