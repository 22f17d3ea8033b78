title: A strong definition in a dropped group becomes a reference to the kept group's weak one
rule: comdat.one-group-kept
cflags: -Wa,--noexecstack
sources:
  main.c: "extern int *seen; int main(void) { return *seen; }"
  weak.s: |
    .section .data.level, "awG", %progbits, level, comdat
    .balign 4
    .weak level
    level: .long 42
  strong.s: |
    .section .data.level, "awG", %progbits, level, comdat
    .balign 4
    .globl level
    level: .long 42
    .data
    .balign 8
    .globl seen
    seen: .dc.a level
run:
  exit: 42
