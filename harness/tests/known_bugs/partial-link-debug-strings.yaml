# After -r, relocations into merged string sections (here .debug_str) name the same strings as before.
rules: [partial.keeps-meaning]
has_bug: [mold-1.10]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-2.40]
prepare:
  - gcc -g -c a.c b.c
link: ld -r a.o b.o
sources:
  a.c: |2
    int alpha_counter = 1;
  b.c: |2
    long bravo_total = 2;
