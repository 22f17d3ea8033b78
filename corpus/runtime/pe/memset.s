# Compilers generate calls of memset to clear arrays.
	.text
	.globl memset
memset:
	mov %rcx, %rax
	jmp 2f
1:	mov %dl, (%rcx,%r8)
2:	sub $1, %r8
	jae 1b
	ret
