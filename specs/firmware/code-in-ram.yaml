title: "Code that is stored in flash runs from RAM, and calls back into flash"
rule: load.from-reset
runtime: none
needs: [-T memory.ld]
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  reset.S: {file: board/reset.S}
  start.c: {file: board/start.c}
  main.c: |
    extern char fast_start[], fast_end[], fast_load[];
    void copy(char *, char *, const char *);
    int forty = 40;
    int in_flash(void) { return forty; }
    __attribute__((section(".fast"))) int in_ram(void) { return in_flash() + 2; }
    int main(void) {
      copy(fast_start, fast_end, fast_load);
      return in_ram();
    }
  app.ld: |
    ENTRY(_start)
    MEMORY {
      flash (rx) : ORIGIN = 0x08000000, LENGTH = 64K
      ram (rwx) : ORIGIN = 0x20000000, LENGTH = 8K
    }
    SECTIONS {
      .text : { KEEP(*(.reset)) *(.text .text.*) } > flash
      .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > flash
      .fast : { fast_start = .; *(.fast) } > ram AT> flash
      fast_end = ADDR(.fast) + SIZEOF(.fast);
      fast_load = LOADADDR(.fast);
      .data : { data_start = .; *(.data .data.* .sdata .sdata.*) data_end = .; } > ram AT> flash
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
    ram: {origin: 0x20000000, length: 0x2000}
  exit: 42
