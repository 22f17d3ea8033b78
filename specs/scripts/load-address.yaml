title: "AT sets a load address, and references still use the address at which the section runs"
rule: script.load-address
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern char data_load[];
    int value = 42;
    int main(void) { return (long)data_load == 0x480000 ? value : 1; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      .data 0x500000 : AT(0x480000) { *(.data .sdata) }
      data_load = LOADADDR(.data);
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    symbols: {value: {value: 0x500000}}
run:
  exit: 42
