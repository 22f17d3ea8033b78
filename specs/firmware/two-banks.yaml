title: "Variables for two banks of RAM are stored one after the other in flash"
rule: load.from-reset
runtime: none
needs: [-T memory.ld]
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  reset.S: {file: board/reset.S}
  start.c: {file: board/start.c}
  main.c: |
    extern char near_start[], near_end[], near_load[];
    void copy(char *, char *, const char *);
    int thirty[8] = {30}, zero;
    __attribute__((section(".near"))) int twelve[3] = {3, 4, 5};
    int main(void) {
      copy(near_start, near_end, near_load);
      return zero + thirty[0] + twelve[0] + twelve[1] + twelve[2];
    }
  app.ld: |
    ENTRY(_start)
    MEMORY {
      flash (rx) : ORIGIN = 0x08000000, LENGTH = 64K
      ram (rwx) : ORIGIN = 0x20000000, LENGTH = 8K
      tight (rw) : ORIGIN = 0x10000000, LENGTH = 4K
    }
    SECTIONS {
      .text : { KEEP(*(.reset)) *(.text .text.*) } > flash
      .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > flash
      .data : { data_start = .; *(.data .data.* .sdata .sdata.*) data_end = .; } > ram AT> flash
      .near : { near_start = .; *(.near) near_end = .; } > tight AT> flash
      near_load = LOADADDR(.near);
      .bss : { bss_start = .; *(.bss .bss.* .sbss .sbss.*) bss_end = .; } > ram
      data_load = LOADADDR(.data);
      stack_top = ORIGIN(ram) + LENGTH(ram);
      /DISCARD/ : { *(.eh_frame .ARM.exidx* .note.gnu.property) }
    }
link:
  app: -T app.ld reset.o start.o main.o
run:
  board:
    flash: {origin: 0x08000000, length: 0x10000}
    ram: [{origin: 0x20000000, length: 0x2000}, {origin: 0x10000000, length: 0x1000}]
  exit: 42
