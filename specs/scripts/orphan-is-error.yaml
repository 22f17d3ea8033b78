title: "--orphan-handling=error refuses a section that the script does not place"
rule: script.orphan-handling
needs: [-T sections.ld, --orphan-handling=warn]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .stray, "a"
    .byte 1
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .data 0x500000 : { *(.data .bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: --orphan-handling=error -T app.ld main.o parts.o
expect:
  app:
    error: {kind: assertion}
