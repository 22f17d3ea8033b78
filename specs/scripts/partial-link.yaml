title: "Under -r a script joins, sorts and discards sections, and defines names"
rule: script.placement
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern const int first[], last[];
    int main(void) { return first[0] * 10 + first[1] + first[2] + (last - first) * 7; }
  parts.s: |
    .section .item.b, "a"
    .balign 4
    .long 2
    .section .item.a, "a"
    .balign 4
    .long 1
    .section .junk, "a"
    .ascii "this is thrown away"
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    SECTIONS {
      .table 0 : { first = .; *(SORT(.item.*)) LONG(9) last = .; }
      /DISCARD/ : { *(.junk) }
    }
link:
  module.o: -r -T app.ld parts.o
  app: main.o module.o
expect:
  module.o:
    sections: {.table: {size: 12}, .junk: absent}
run:
  exit: 42
