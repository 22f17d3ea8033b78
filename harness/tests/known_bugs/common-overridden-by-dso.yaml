# A common symbol keeps its own, larger size when a library defines the same name smaller.
rules: [resolution.object-beats-library]
has_bug: [mold-1.10, mold-2.40]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22]
prepare:
  - gcc -fPIC -fcommon -shared so.c -o l.so
  - gcc -fPIE -fcommon -c main.c
link: gcc -pie main.o -Wl,--no-as-needed ./l.so
sources:
  main.c: |2
    #include <stdio.h>
    int slots[64];
    int main(void) { for (int i = 0; i < 64; i++) slots[i] = i; printf("%d\n", slots[63]); }
  so.c: |2
    int slots[1];
