// The bare runtime: call main(argc, argv, envp) and exit with its value.
// It has one section and one relocation, so that the simplest linker can link it.

	.text
	.balign	4
	.globl	_start
	.type	_start, @function
_start:
	mov	x29, #0			// The outermost frame.
	ldr	x0, [sp]		// The kernel leaves argc, argv, a null and envp on the stack.
	add	x1, sp, #8
	add	x2, x1, x0, lsl #3
	add	x2, x2, #8
	bl	main
	mov	x8, #94			// exit_group
	svc	#0
	.size	_start, . - _start

	.section .note.GNU-stack, "", @progbits
