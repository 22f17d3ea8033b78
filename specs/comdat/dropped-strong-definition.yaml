title: A strong definition in a dropped group becomes a reference to the kept group's weak one
rule: comdat.one-group-kept
cflags: -Wa,--noexecstack
sources:
  main.c: "extern int *seen; int main(void) { return *seen; }"
  weak.s: |
    .section .data.level, "awG", %progbits, level, comdat
    .weak level
    level: .long 42
  strong.s: |
    .section .data.level, "awG", %progbits, level, comdat
    .globl level
    level: .long 42
    .data
    .globl seen
    seen: .dc.a level
run:
  exit: 42
