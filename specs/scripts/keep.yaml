title: "KEEP saves a table that nothing refers to from --gc-sections, and what the table reaches"
rule: script.keep
needs: [-T sections.ld, --gc-sections]
cflags: -ffunction-sections
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern int (*const first[])(void), (*const last[])(void);
    int main(void) { return last - first == 1 ? first[0]() : 1; }
  plugin.c: |
    static int answer(void) { return 42; }
    __attribute__((section(".hooks"))) int (*const hook)(void) = answer;
    __attribute__((section(".spare"))) const char spare[] = "collected, as no KEEP names it";
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text .text.*) }
      . = ALIGN(0x1000);
      .hooks : { first = .; KEEP(*(.hooks)) last = .; }
      .spare : { *(.spare) }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: --gc-sections -T app.ld main.o plugin.o
expect:
  app:
    lacks: collected, as no KEEP names it
run:
  exit: 42
