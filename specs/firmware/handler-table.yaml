title: "A table of handlers that only the script keeps survives garbage collection, in order"
rule: script.keep
runtime: none
needs: [-T memory.ld, --gc-sections]
cflags: -ffunction-sections -fdata-sections
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  reset.S: {file: board/reset.S}
  start.c: {file: board/start.c}
  main.c: |
    void print(const char *);
    extern void (*const table_start[])(void), (*const table_end[])(void);
    const char *word = "second\n";
    static void second(void) { print(word); }
    static void first(void) { print("first\n"); }
    __attribute__((section(".handlers.2"))) void (*const later)(void) = second;
    __attribute__((section(".handlers.1"))) void (*const sooner)(void) = first;
    char unused[] = "never";
    int main(void) {
      for (void (*const *entry)(void) = table_start; entry < table_end; entry++) (*entry)();
      return 42;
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
      .handlers : { table_start = .; KEEP(*(SORT(.handlers.*))) table_end = .; } > flash
      .data : { data_start = .; *(.data .data.* .sdata .sdata.*) data_end = .; } > ram AT> flash
      .bss : { bss_start = .; *(.bss .bss.* .sbss .sbss.*) bss_end = .; } > ram
      data_load = LOADADDR(.data);
      stack_top = ORIGIN(ram) + LENGTH(ram);
      /DISCARD/ : { *(.eh_frame .ARM.exidx* .note.gnu.property) }
    }
link:
  app: --gc-sections -T app.ld reset.o start.o main.o
run:
  board:
    flash: {origin: 0x08000000, length: 0x10000}
    ram: {origin: 0x20000000, length: 0x2000}
  stdout: "first\nsecond\n"
  exit: 42
expect:
  app:
    lacks: [never]
