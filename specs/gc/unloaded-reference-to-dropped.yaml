title: A section that is not loaded may refer to collected code
rule: link.sound-link-succeeds
cflags: -Wa,--noexecstack
matrix:
  - note: {SECTION: '.note.stapsdt, "", %note'}
    plain: {SECTION: '.probes, "", %progbits'}
sources:
  main.c: "int main(void) { return 42; }"
  probe.s: |
    .section .text.dead, "ax", %progbits
    .Lsite: nop
    .section SECTION
    .long 8, 2f - 1f, 3
    .string "stapsdt"
    .balign 4
    1: .dc.a .Lsite
    2:
link:
  app: --gc-sections main.o probe.o
run:
  exit: 42
