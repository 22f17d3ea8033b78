title: Strong definitions in two groups with one signature do not clash, and in groups with two they do
rule: comdat.one-group-kept
cflags: -Wa,--noexecstack
matrix:
  - same: {SIGNATURE: first, run: {exit: 42}}
    different: {SIGNATURE: second, expect: {app: {error: {kind: duplicate, symbol: level}}}}
sources:
  main.c: "extern int level; int main(void) { return level; }"
  one.s: |
    .section .data.level, "awG", %progbits, first, comdat
    .balign 4
    .globl level
    level: .long 42
  two.s: |
    .section .data.level, "awG", %progbits, SIGNATURE, comdat
    .balign 4
    .globl level
    level: .long 42
