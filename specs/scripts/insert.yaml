title: "INSERT adds sections to the built-in layout"
rule: script.insert
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern char one[], two[];
    __attribute__((section(".data"))) char middle = 42;
    char *volatile places[] = {one, &middle, two};
    int main(void) { return places[0] < places[1] && places[1] < places[2] ? middle : 1; }
  parts.s: |
    .section .one, "aw"
    .globl one
    one: .long 1
    .section .two, "aw"
    .globl two
    two: .long 2
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    SECTIONS { .early : { *(.one) } } INSERT BEFORE .data;
    SECTIONS { .late : { *(.two) } } INSERT AFTER .data;
link:
  app: -T app.ld main.o parts.o
run:
  exit: 42
