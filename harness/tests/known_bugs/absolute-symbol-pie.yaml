# An SHN_ABS symbol keeps its value in a PIE: no load base is added, in the GOT or in data.
rules: [relocation.absolute-stays]
has_bug: [bfd-2.31, gold-2.31, gold-2.40]
is_right: [bfd-2.40, bfd-2.46, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-1.10, mold-2.40]
prepare:
  - gcc -fPIC -c abs.s main.c
link: gcc -pie main.o abs.o
sources:
  abs.s: |2
    	.globl limit
    	.set limit, 0x1230
    	.section .note.GNU-stack,"",@progbits
  main.c: |2
    #include <stdio.h>
    extern char limit[];
    char *stored = limit;
    static const char *say(void *p) { return (unsigned long)p == 0x1230 ? "absolute" : "moved"; }
    int main(void) { printf("got=%s data=%s\n", say(limit), say(stored)); }
