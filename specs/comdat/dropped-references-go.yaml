title: What only a dropped group refers to need not be defined
rule: comdat.one-group-kept
cflags: -Wa,--noexecstack
sources:
  main.c: "extern int level; int main(void) { return level; }"
  one.s: |
    .section .data.level, "awG", %progbits, level, comdat
    .balign 4
    .weak level
    level: .long 42
  two.s: |
    .section .data.level, "awG", %progbits, level, comdat
    .balign 4
    .weak level
    level: .dc.a missing
when:
  - {dialect: {comdat: first}, run: {exit: 42}}
  - {dialect: {comdat: last}, expect: {app: {error: {kind: undefined, symbol: missing}}}}
