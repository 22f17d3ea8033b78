# The bare runtime: call main(argc, argv, envp) and exit with its value.
# It has one section and one relocation, so that the simplest linker can link it.

	.text
	.globl	_start
	.type	_start, @function
_start:
	xor	%ebp, %ebp		# The outermost frame.
	mov	(%rsp), %edi		# The kernel leaves argc, argv, a null and envp on the stack.
	lea	8(%rsp), %rsi
	lea	8(%rsi,%rdi,8), %rdx
	and	$-16, %rsp		# The psABI wants this alignment at every call.
	call	main
	mov	%eax, %edi
	mov	$231, %eax		# exit_group
	syscall
	.size	_start, . - _start

	.section .note.GNU-stack, "", @progbits
