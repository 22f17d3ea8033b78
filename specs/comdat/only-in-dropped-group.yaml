title: A name that only the dropped copy of a group defines is undefined
rule: comdat.no-reference-to-dropped
cflags: -Wa,--noexecstack
sources:
  main.c: "extern int extra; int main(void) { return extra; }"
  one.s: |
    .section .data.level, "awG", %progbits, level, comdat
    .balign 4
    .weak level
    level: .long 1
  two.s: |
    .section .data.level, "awG", %progbits, level, comdat
    .balign 4
    .weak level
    .globl extra
    level: .long 1
    extra: .long 42
when:
  - {dialect: {comdat: first}, expect: {app: {error: {kind: undefined, symbol: extra}}}}
  - {dialect: {comdat: last}, run: {exit: 42}}
