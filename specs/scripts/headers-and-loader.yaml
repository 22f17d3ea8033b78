title: "SIZEOF_HEADERS leaves room for the headers, so that a PIE loads and its script's symbols move with it"
rule: script.expression
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  lib.c: |
    int part(void) { return 30; }
  main.c: |
    extern int first[], last[];
    int table[] = {10, 0}, *bounds[] __attribute__((section(".bounds"))) = {first, last}, part(void);
    int main(void) { return part() + *bounds[0] + (bounds[1] - bounds[0]); }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = SIZEOF_HEADERS;
      .rela.plt : { *(.rela.plt) }
      .rela.dyn : { *(.rela.*) }
      .rel.plt : { *(.rel.plt) }
      .rel.dyn : { *(.rel.*) }
      . = ALIGN(0x1000);
      .text : { *(.text) }
      . = ALIGN(0x10000);
      .data : {
        first = .;
        *(.data)
        last = .;
      }
      .dynamic : { *(.dynamic) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  libx.so: -shared lib.o
  app: -pie -z norelro -T app.ld main.o libx.so
run:
  exit: 42
