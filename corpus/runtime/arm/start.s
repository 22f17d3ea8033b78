@ The bare runtime: call main(argc, argv, envp) and exit with its value.
@ It has one section and one relocation, so that the simplest linker can link it. It is Thumb code,
@ as the compiler's is, so that the call need not change state.
	.syntax	unified
	.thumb
	.text
	.balign	2
	.globl	_start
	.type	_start, %function
_start:
	ldr	r0, [sp]		@ The kernel leaves argc, argv, a null and envp on the stack.
	add	r1, sp, #4
	lsls	r2, r0, #2
	adds	r2, r2, r1
	adds	r2, #4
	bl	main
	movs	r7, #248		@ exit_group
	svc	#0
	.size	_start, . - _start
@ Every object with unwind entries refers to one of these routines. They are never called here.
	.weak	__aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1
__aeabi_unwind_cpp_pr0:
__aeabi_unwind_cpp_pr1:
	udf	#0
	.section .note.GNU-stack, "", %progbits
