title: A section that has bytes in one file and none in another keeps both the bytes and the zeros
rule: layout.bss
cflags: -Wa,--noexecstack
sources:
  main.c: "extern int before[], level, after[]; int main(void) { return before[99] + level + after[99]; }"
  a.s: '.section .mixed, "aw", %nobits; .balign 4; .globl before; before: .zero 400'
  b.s: '.section .mixed, "aw", %progbits; .balign 4; .globl level; level: .long 42'
  c.s: '.section .mixed, "aw", %nobits; .balign 4; .globl after; after: .zero 400'
run:
  exit: 42
