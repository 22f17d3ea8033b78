# A symbol referenced only weakly is imported weakly, so the program starts with an older library that lacks it.
rules: [import.weak-stays-weak]
has_bug: [mold-1.10]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-2.40]
prepare:
  - gcc -fPIC -shared -DNEW lib.c -o libo.so
  - gcc -fPIE -c main.c
link: gcc -pie main.o ./libo.so
sources:
  lib.c: |2
    int always(void) { return 1; }
    #ifdef NEW
    int extra(void) { return 2; }
    #endif
  main.c: |2
    #include <stdio.h>
    int always(void);
    int extra(void) __attribute__((weak));
    int main(void) { printf("%d %d\n", always(), extra ? extra() : -1); }
