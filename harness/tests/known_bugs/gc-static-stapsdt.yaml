# A reference from a non-allocated note to collected code must not fail a --gc-sections link.
rules: [link.sound-link-succeeds]
has_bug: [gold-2.31, gold-2.40]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-1.10, mold-2.40]
prepare:
  - gcc -c a.s
link: ld --gc-sections a.o
sources:
  a.s: |2
    	.section .text.dead,"ax",@progbits
    .Lsite:	nop
    	ret
    	.section .note.stapsdt,"",@note
    	.long 8, 8, 3
    	.string "stapsdt"
    	.quad .Lsite
    	.text
    	.globl _start
    _start:	mov $60, %eax
    	xor %edi, %edi
    	syscall
