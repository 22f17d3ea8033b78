title: One of two COMDAT groups with one signature is kept
rule: comdat.one-group-kept
sources:
  main.c: |
    extern int level;
    int main(void) { return level; }
  first.s: |
    .section .data.level,"awG",%progbits,level,comdat
    .balign 4
    .globl level
    level: .long 11
    .section .note.GNU-stack,"",%progbits
  last.s: |
    .section .data.level,"awG",%progbits,level,comdat
    .balign 4
    .globl level
    level: .long 22
    .section .note.GNU-stack,"",%progbits
when:
  - dialect: {comdat: first}
    run: {exit: 11}
  - dialect: {comdat: last}
    run: {exit: 22}
