# The section that survives ICF takes the strictest alignment of those folded into it.
rules: [layout.alignment]
has_bug: [mold-1.10, mold-2.40]
is_right: [gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22]
lacks_option: [bfd-2.31, bfd-2.40, bfd-2.46]
prepare:
  - gcc -c main.c f.s
link: gcc main.o f.o -Wl,--icf=all
sources:
  f.s: |2
    	.section .text.gap,"ax",@progbits
    	.balign 64
    	.globl gap, loose, strict
    gap:	ret
    	.section .text.loose,"ax",@progbits
    loose:	mov $6, %eax
    	ret
    	.section .text.strict,"ax",@progbits
    	.balign 64
    strict:	mov $6, %eax
    	ret
    	.section .note.GNU-stack,"",@progbits
  main.c: |2
    #include <stdio.h>
    int loose(void), strict(void);
    int main(void) { int (*volatile p)(void) = strict; printf("%d misalign=%lu\n", loose() + p(), (unsigned long)p % 64); }
