# A copy relocation moves every alias of the object, so a store through any name is seen through the others.
rules: [relocation.copy]
has_bug: [bfd-2.31, bfd-2.40, bfd-2.46]
is_right: [gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-1.10, mold-2.40]
prepare:
  - gcc -fPIC -shared lib.c -o l.so
  - gcc -fno-pie -c main.c
link: gcc -no-pie main.o ./l.so
sources:
  lib.c: |2
    int real_count = 1;
    extern int count __attribute__((weak, alias("real_count")));
    extern int other __attribute__((weak, alias("real_count")));
    void set(int v) { other = v; }
  main.c: |2
    #include <stdio.h>
    extern int count;
    void set(int);
    int main(void) { set(42); printf("%d\n", count); }
