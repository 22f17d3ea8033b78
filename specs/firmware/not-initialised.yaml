title: "A NOLOAD section is not stored in flash, and keeps what RAM held at reset"
rule: script.noload
runtime: none
needs: [-T memory.ld]
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  reset.S: {file: board/reset.S}
  start.c: {file: board/start.c}
  main.c: |
    int forty_two = 42;
    __attribute__((section(".kept"))) unsigned char survivor[16] = {1};
    int main(void) { return survivor[0] == 0xa5 ? forty_two : survivor[0]; }
  app.ld: |
    ENTRY(_start)
    MEMORY {
      flash (rx) : ORIGIN = 0x08000000, LENGTH = 64K
      ram (rwx) : ORIGIN = 0x20000000, LENGTH = 8K
    }
    SECTIONS {
      .text : { KEEP(*(.reset)) *(.text .text.*) } > flash
      .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > flash
      .data : { data_start = .; *(.data .data.* .sdata .sdata.*) data_end = .; } > ram AT> flash
      .bss : { bss_start = .; *(.bss .bss.* .sbss .sbss.*) bss_end = .; } > ram
      .kept (NOLOAD) : { *(.kept) } > ram
      data_load = LOADADDR(.data);
      stack_top = ORIGIN(ram) + LENGTH(ram);
      /DISCARD/ : { *(.eh_frame .ARM.exidx* .note.gnu.property) }
    }
link:
  app: -T app.ld reset.o start.o main.o
run:
  board:
    flash: {origin: 0x08000000, length: 0x10000}
    ram: {origin: 0x20000000, length: 0x2000}
  exit: 42
