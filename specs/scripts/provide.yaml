title: "PROVIDE fills in for a missing name, and yields to any definition, even a weak one"
rule: script.provide
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int on_reset(void), on_timer(void), on_fault(void);
    int main(void) { return on_reset() + on_timer() + on_fault(); }
  handlers.c: |
    int fallback(void) { return 2; }
    int on_timer(void) { return 10; }
    __attribute__((weak)) int on_fault(void) { return 30; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      PROVIDE(on_reset = fallback);
      PROVIDE(on_timer = fallback);
      PROVIDE(on_fault = fallback);
      PROVIDE(unused = fallback);
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o handlers.o
expect:
  app:
    symbols: {unused: absent}
run:
  exit: 42
