# An IFUNC that a non-PIE executable exports but never uses must still be callable from a library.
rules: [relocation.ifunc]
has_bug: [mold-2.40]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-1.10]
prepare:
  - gcc -fPIC -shared lib.c -o l.so
  - gcc -fPIC -c main.c
link: gcc -no-pie main.o ./l.so
sources:
  lib.c: |2
    static int chosen(void) { return 17; }
    static void *choose(void) { return chosen; }
    int work(void) __attribute__((ifunc("choose")));
    int use(void) { return work(); }
  main.c: |2
    #include <stdio.h>
    static int chosen(void) { return 18; }
    static void *choose(void) { return chosen; }
    int work(void) __attribute__((ifunc("choose")));
    int use(void);
    int main(void) { printf("%d\n", use()); }
