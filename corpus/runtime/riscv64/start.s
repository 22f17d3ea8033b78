# The bare runtime: call main(argc, argv, envp) and exit with its value.
# It has one section and nothing to relax, so that the simplest linker can link it.
# riscv32/start.s differs only in the word size, which the assembler gives no way to test.

	.option	norelax			# Or the linker would relax the load of gp into a use of gp.

	.text
	.globl	_start
	.type	_start, @function
_start:
	.ifndef	WITHOUT_GP
	.weak	__global_pointer$	# A linker that never uses gp need not define this.
	lla	gp, __global_pointer$	# Relaxed code reaches small data from here.
	.endif
	li	fp, 0			# The outermost frame.
	ld	a0, 0(sp)		# The kernel leaves argc, argv, a null and envp on the stack.
	addi	a1, sp, 8
	slli	a2, a0, 3
	add	a2, a2, a1
	addi	a2, a2, 8
	call	main
	li	a7, 94			# exit_group
	ecall
	.size	_start, . - _start

	.section .note.GNU-stack, "", @progbits
