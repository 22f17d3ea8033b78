title: "PHDRS lists the segments, and a section is in those of the one before it"
rule: script.segments
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .note.own, "a", %note
    .balign 4
    .long 4, 0, 7
    .asciz "abc"
    .section .one, "aw"
    .long 1
    .section .two, "aw"
    .long 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    PHDRS {
      code PT_LOAD;
      data PT_LOAD FLAGS(7) AT(0x700000);
      note PT_NOTE;
    }
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) } :code
      .note.own 0x500000 : { *(.note.own) } :data :note
      .one : { *(.one) } :data
      .two : { *(.two) }
      /DISCARD/ : { *(.eh_frame .note.gnu.property) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    segments:
      - {holds: [.one, .two], flags: RWX}
      - {type: note, holds: .note.own}
run:
  exit: 42
