# Compilers generate calls of memcpy to copy structures.
	.text
	.globl memcpy
memcpy:
	mov %rcx, %rax
	jmp 2f
1:	mov (%rdx,%r8), %r9b
	mov %r9b, (%rcx,%r8)
2:	sub $1, %r8
	jae 1b
	ret
