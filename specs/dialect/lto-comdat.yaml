title: Of an earlier object's COMDAT group and one that LTO generates, either copy may be kept
rule: comdat.one-group-kept
lto: gcc
sources:
  first.s: |
    .section .rodata.level, "aG", %progbits, level_group, comdat
    .weak level; .balign 4; level: .long 41
    .section .note.GNU-stack, "", %progbits
  main.c: |
    __asm__(".pushsection .rodata.level, \"aG\", %progbits, level_group, comdat;"
            ".weak level; .balign 4; level: .long 42; .popsection");
    extern const int level;
    int main(void) { return level; }
link:
  app: first.o main.o
when:
  - dialect: {lto-comdat: in-order}
    run: {exit: 41}
  - dialect: {lto-comdat: generated}
    run: {exit: 42}
