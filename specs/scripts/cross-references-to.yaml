title: "NOCROSSREFS_TO forbids a reference to its first section"
rule: script.cross-references
needs: [-T cross-references.ld]
sources:
  cross-references.ld: {file: probes/cross-references.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "a"
    .globl one
    one: .long two
    .section .two, "a"
    .globl two
    two: .long 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    NOCROSSREFS_TO(.second .first)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .first 0x500000 : { *(.one) }
      .second : { *(.two) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    error: {kind: assertion}
