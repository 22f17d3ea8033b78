# A DLL's entry point, unless its link says /entry or /noentry.
	.text
	.globl _DllMainCRTStartup
_DllMainCRTStartup:
	sub $56, %rsp
	call DllMain
	add $56, %rsp
	ret
