title: "An INFO section is not allocated, and its symbols count from its address"
rule: script.section-type
needs: [-T section-type.ld]
sources:
  section-type.ld: {file: probes/section-type.ld}
  main.c: |
    int main(void) { return 42; }
  parts.s: |
    .section .one, "aw"
    .long 1
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .table 0x500000 (INFO) : { *(.one) last = .; }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    sections: {.table: {flags: W}}
    symbols: {last: {value: 0x500004}}
