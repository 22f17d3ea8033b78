title: "DEFINED gives a name a default that an object or --defsym can override"
rule: script.expression
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern char stack[], heap[];
    int own_level = 2;
    extern int chosen;
    int main(void) { return (long)stack + (long)heap + chosen; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = 0x500000;
      .data : { *(.data) }
      stack = DEFINED(stack_size) ? stack_size : 100;
      heap = DEFINED(heap_size) ? heap_size : 10;
      chosen = DEFINED(own_level) ? own_level : 0;
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: --defsym stack_size=30 -T app.ld main.o
run:
  exit: 42
