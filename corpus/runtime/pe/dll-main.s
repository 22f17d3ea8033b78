# For a DLL that has no DllMain of its own.
	.text
	.globl DllMain
DllMain:
	xor %eax, %eax
	inc %al
	ret
