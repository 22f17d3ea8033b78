title: "A library exports a script's symbols, but not those of HIDDEN and PROVIDE_HIDDEN"
rule: script.assignment
needs: [-T sections.ld]
cflags: -fPIC
sources:
  sections.ld: {file: probes/sections.ld}
  lib.c: |
    extern int inner[], provided[];
    int table[] = {30, 10};
    int ends(void) { return inner[0] + provided[-1]; }
  main.c: |
    extern int outer[];
    int ends(void);
    int main(void) { return ends() + (outer[0] == 30) * 2; }
  lib.ld: |
    SECTIONS {
      . = SIZEOF_HEADERS;
      .rela.plt : { *(.rela.plt) }
      .rela.dyn : { *(.rela.*) }
      . = ALIGN(0x1000);
      .text : { *(.text) }
      . = ALIGN(0x10000);
      .data : {
        outer = .;
        HIDDEN(inner = .);
        *(.data)
        PROVIDE_HIDDEN(provided = .);
      }
      .dynamic : { *(.dynamic) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  libx.so: -shared -z norelro -T lib.ld lib.o
  app: -pie main.o libx.so
expect:
  libx.so:
    exports: {outer: true, inner: false, provided: false}
run:
  exit: 42
