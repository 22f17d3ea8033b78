# Under --no-allow-shlib-undefined a hidden definition does not satisfy a library's reference, so the link must fail.
rules: [library.undefined-in-library]
has_bug: [gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, mold-1.10, mold-2.40]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, lld-19, lld-22]
prepare:
  - gcc -fPIC -shared so.c -o l.so
  - gcc -c -DVIS='"hidden"' main.c
link: gcc main.o ./l.so -Wl,--no-allow-shlib-undefined
sources:
  main.c: |2
    int entry(void);
    __attribute__((visibility(VIS))) int callback(void) { return 0; }
    int main(void) { return entry(); }
  so.c: |2
    int callback(void);
    int entry(void) { return callback(); }
