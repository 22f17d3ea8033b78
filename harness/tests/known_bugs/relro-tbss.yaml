# PT_GNU_RELRO must cover only mapped memory; .tbss takes no address space.
rules: [structure.relro]
has_bug: [mold-1.10]
# bfd-2.31 has another bug here: its p_align is too small, so `table` is misaligned at run time.
is_right: [bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-2.40]
prepare:
  - gcc -fPIE -c main.c
link: gcc -pie -Wl,-z,relro main.o
sources:
  main.c: |2
    #include <stdio.h>
    __thread int scratch;
    const char *const table[] __attribute__((aligned(32768))) = {"fine"};
    int main(void) { const char *const *volatile p = table; puts(p[scratch]); }
