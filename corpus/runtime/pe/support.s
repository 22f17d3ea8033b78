# What compilers call or name unasked. No constructor is run, and the whole stack is mapped.
	.text
	.globl __main, __chkstk, ___chkstk_ms, _fltused
__main:
__chkstk:
___chkstk_ms:
_fltused:
	nopl 0x6b6e696c(%rax)	# Bytes by which an audit can tell it from any other `ret`.
	ret
