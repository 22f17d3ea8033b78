/* What the CPU finds at the boot address. */
#include "linkspec-cpu.h"

	.section .reset, "ax"
	.globl _start
_start:
	boot stack_top, start

	.section .note.GNU-stack, "", %progbits
