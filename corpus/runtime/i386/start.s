# The bare runtime: call main(argc, argv, envp) and exit with its value.
# It has one section and one relocation, so that the simplest linker can link it.

	.text
	.globl	_start
	.type	_start, @function
_start:
	xor	%ebp, %ebp		# The outermost frame.
	mov	(%esp), %eax		# The kernel leaves argc, argv, a null and envp on the stack.
	lea	4(%esp), %ecx
	lea	4(%ecx,%eax,4), %edx
	and	$-16, %esp		# The psABI wants this alignment at every call.
	push	%ebp
	push	%edx
	push	%ecx
	push	%eax
	call	main
	mov	%eax, %ebx
	mov	$252, %eax		# exit_group
	int	$0x80
	.size	_start, . - _start

	.section .note.GNU-stack, "", @progbits
