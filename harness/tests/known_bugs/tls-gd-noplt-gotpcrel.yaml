# A general-dynamic TLS sequence that calls __tls_get_addr through plain R_X86_64_GOTPCREL is valid input.
rules: [link.sound-link-succeeds]
has_bug: [bfd-2.31, bfd-2.40]
is_right: [bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-1.10, mold-2.40]
prepare:
  - gcc -fPIC -fno-plt -Wa,-mrelax-relocations=no -c main.c
link: gcc main.o
sources:
  main.c: |2
    #include <stdio.h>
    __thread int depth = 14;
    int main(void) { printf("%d\n", depth); }
