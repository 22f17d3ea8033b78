title: "SORT_BY_INIT_PRIORITY orders constructors by number, before those without one"
rule: script.sort
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern void (*__init_array_start[])(void), (*__init_array_end[])(void);
    int digits;
    __attribute__((constructor)) static void plain(void) { digits = 10 * digits + 1; }
    __attribute__((constructor(1000))) static void late(void) { digits = 10 * digits + 2; }
    int main(void) {
      for (void (**f)(void) = __init_array_start; f < __init_array_end; f++) (*f)();
      return digits == 321 ? 42 : 1;
    }
  early.c: |
    extern int digits;
    static void early(void) { digits = 10 * digits + 3; }
    /* As text, 200 would come after the 01000 of the other file. */
    __attribute__((section(".init_array.200"), used)) static void (*entry)(void) = early;
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .init_array : {
        PROVIDE_HIDDEN(__init_array_start = .);
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        PROVIDE_HIDDEN(__init_array_end = .);
      }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o early.o
run:
  exit: 42
