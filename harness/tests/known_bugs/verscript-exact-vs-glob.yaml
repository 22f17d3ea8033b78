# In a version script an exact name beats a wildcard in an earlier node.
rules: [version.script]
has_bug: [mold-1.10]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-2.40]
prepare:
  - gcc -fPIC -c lib.c
link: gcc -shared -nostdlib lib.o -Wl,--version-script=v.map
sources:
  lib.c: |2
    int api_open(void) { return 1; }
    int api_seek(void) { return 2; }
  v.map: |2
    REL_1 { global: api_*; };
    REL_2 { global: api_seek; } REL_1;
