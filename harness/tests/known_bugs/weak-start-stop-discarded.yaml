# Weak references to __start_X/__stop_X stay weak when every X section is discarded (here with a losing COMDAT group).
rules: [link.sound-link-succeeds]
has_bug: [bfd-2.31]
is_right: [bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-1.10, mold-2.40]
prepare:
  - gcc -fPIC -c a.s b.s main.c
link: gcc main.o a.o b.o
sources:
  a.s: |2
    	.section .text.dup,"axG",@progbits,dup,comdat
    	.weak dup
    dup:	ret
    	.section .note.GNU-stack,"",@progbits
  b.s: |2
    	.section .text.dup,"axG",@progbits,dup,comdat
    	.weak dup
    dup:	ret
    	.section hooks,"awG",@progbits,dup,comdat	# only in the copy that loses
    	.quad 1
    	.section .note.GNU-stack,"",@progbits
  main.c: |2
    #include <stdio.h>
    extern long __start_hooks[] __attribute__((weak)), __stop_hooks[] __attribute__((weak));
    int main(void) { printf("count=%d\n", (int)(__stop_hooks - __start_hooks)); }
