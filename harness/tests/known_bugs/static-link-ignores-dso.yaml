# A shared object given to a -static link is an error.
rules: [link.static-takes-no-library]
has_bug: [mold-1.10, mold-2.40]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22]
prepare:
  - gcc -fPIC -shared lib.c -o l.so
  - gcc -c main.c
link: gcc -static main.o ./l.so
sources:
  lib.c: |2
    int level(void) { return 6; }
  main.c: |2
    #include <stdio.h>
    int level(void);
    int main(void) { printf("%d\n", level()); }
