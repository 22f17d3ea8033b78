# A program's entry point. What it returns is the exit status.
	.text
	.globl mainCRTStartup
mainCRTStartup:
	sub $40, %rsp	# The callee's home space, and alignment.
	call main
	add $40, %rsp
	ret
