# Two strong definitions are an error, with --gc-sections too.
rules: [resolution.no-duplicates]
has_bug: [mold-1.10]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-2.40]
prepare:
  - gcc -ffunction-sections -c one.c two.c main.c
link: gcc main.o one.o two.o -Wl,--gc-sections
sources:
  main.c: |2
    int level(void);
    int main(void) { return level(); }
  one.c: |2
    int level(void) { return 1; }
  two.c: |2
    int level(void) { return 2; }
