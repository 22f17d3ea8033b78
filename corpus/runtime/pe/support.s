# Symbols that compiled code refers to. They can do nothing here: no constructor is run, and the
# whole stack is mapped, so it needs no probing.
	.text
	.globl __main, __chkstk, ___chkstk_ms, _fltused
__main:
__chkstk:
___chkstk_ms:
_fltused:
	nopl 0x6b6e696c(%rax)	# Distinctive bytes, so that the audit can find this section.
	ret
