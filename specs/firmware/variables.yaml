title: "Firmware copies its variables from flash, and clears the rest"
rule: load.from-reset
matrix:
  - next-in-flash: {REGIONS: "> ram AT> flash"}
    at-an-address: {STORED_AT: AT(0x0800c000), REGIONS: "> ram"}
runtime: none
needs: [-T memory.ld]
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  reset.S: {file: board/reset.S}
  start.c: {file: board/start.c}
  main.c: |
    void print(const char *);
    char greeting[] = "from RAM\n";
    const char *constant = "from flash\n";
    int forty = 40, *pointer = &forty, zeros[100];
    int main(void) {
      print(greeting);
      print(constant);
      zeros[0] += 2;
      return *pointer + zeros[0] + zeros[99];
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
      .data : STORED_AT { data_start = .; *(.data .data.* .sdata .sdata.*) data_end = .; } REGIONS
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
  stdout: "from RAM\nfrom flash\n"
  exit: 42
