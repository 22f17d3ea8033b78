title: A COMDAT group is still one after -r, and gives way to a copy in a later link
rule: partial.keeps-meaning
cflags: -Wa,--noexecstack
sources:
  main.c: "extern int level; int main(void) { return level; }"
  group.s: |
    .section .data.level, "awG", %progbits, level, comdat
    .balign 4
    .globl level
    level: .long 42
link:
  both.o: -r group.o group.o
  app: main.o group.o both.o
run:
  exit: 42
