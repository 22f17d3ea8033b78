# Defining both f@@V and f@V is a duplicate definition.
rules: [resolution.no-duplicates]
has_bug: [mold-1.10, mold-2.40]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22]
prepare:
  - gcc -fPIC -c a.c b.c
link: gcc -shared -nostdlib a.o b.o -Wl,--version-script=v.map
sources:
  a.c: |2
    int calc_a(void) { return 1; }
    __asm__(".symver calc_a, calc@@REL_1");
  b.c: |2
    int calc_b(void) { return 2; }
    __asm__(".symver calc_b, calc@REL_1");
  v.map: |2
    REL_1 { };
