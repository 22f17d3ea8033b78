title: "The pattern COMMON gathers the COMMON variables"
rule: script.placement
needs: [-T sections.ld]
cflags: -fcommon
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern char first[], last[];
    long shared[5];
    int plain = 0;
    static int inside(void *p) { return first <= (char *)p && (char *)p < last; }
    int main(void) { return inside(shared) + 2 * inside(shared + 8) + 4 * inside(&plain) + shared[8]; }
  other.c: |
    long shared[9];
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      .commons : { first = .; *(COMMON) last = .; }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o other.o
run:
  exit: 3
