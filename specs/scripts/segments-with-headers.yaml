title: "FILEHDR and PHDRS put the headers at the start of a segment"
rule: script.segments
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    PHDRS { headers PT_PHDR PHDRS; code PT_LOAD FILEHDR PHDRS; }
    SECTIONS {
      . = 0x400000 + SIZEOF_HEADERS;
      .text : { *(.text .text.*) } :code
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
run:
  exit: 42
