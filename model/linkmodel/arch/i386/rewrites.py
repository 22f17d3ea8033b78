"""i386's relaxations. They are those that `x86_64/rewrites.py` explains, with other bytes."""

from linkmodel.arch.byte_patterns import Row, rewriter
from linkmodel.arch.i386 import ARCH, R

_BASES = [register for register in range(8) if register != 4]  # %esp takes another encoding.
# The ModRM bytes of `field(%base), %register`, each with its register.
_OPERANDS = [
    (f"{0x80 | register << 3 | base:02x}", register) for register in range(8) for base in _BASES
]

bypass_got = rewriter(
    ARCH,
    *(Row(R.GOT32X, f"ff 9{base} @", R.PC32, "67 e8 @") for base in _BASES),  # call *slot -> call f
    *(Row(R.GOT32X, f"ff a{base} @", R.PC32, "e9 @ 90") for base in _BASES),  # jmp *slot -> jmp f
    *(
        Row(R.GOT32X, f"8b {operand} @", R.GOTOFF, f"8d {operand} @")  # mov slot -> lea x
        for operand, _ in _OPERANDS
    ),
)

# lea x@tlsgd(%base), %eax, then a call to ___tls_get_addr. The variable's address ends in %eax.
_BY_PLT, _BY_GOT = "e8 .. .. .. ..", "ff .. .. .. .. .."
_GENERAL_DYNAMIC = [
    (3, f"8d 04 1d @ {_BY_PLT}"),
    *((base, f"8d 8{base} @ {call}") for base in _BASES for call in (f"{_BY_PLT} 90", _BY_GOT)),
]
_THREAD_POINTER = "65 a1 00 00 00 00"  # mov %gs:0, %eax
_LOCAL_EXEC = f"{_THREAD_POINTER} 8d 80 @"  # lea x@ntpoff(%eax), %eax
_SHORT_LOCAL_EXEC = f"{_THREAD_POINTER} 05 @"  # add $x@ntpoff, %eax

# A descriptor is `lea x@tlsdesc(%base), %eax`, and later `call *(%eax)`, which becomes a no-op.
_DESCRIPTOR_CALL = Row(R.TLS_DESC_CALL, "ff 10", R.NONE, "66 90")

to_local_exec = rewriter(
    ARCH,
    *(Row(R.TLS_GD, code, R.TLS_LE, _LOCAL_EXEC) for _, code in _GENERAL_DYNAMIC),
    *(Row(R.TLS_LDM, f"8d 8{base} @ {_BY_PLT}", R.TLS_LE, _SHORT_LOCAL_EXEC) for base in _BASES),
    *(Row(R.TLS_LDM, f"8d 8{base} @ {_BY_GOT}", R.TLS_LE, _LOCAL_EXEC) for base in _BASES),
    *(
        Row(R.TLS_GOTDESC, f"8d {operand} @", R.TLS_LE, f"8d {register << 3 | 5:02x} @")
        for operand, register in _OPERANDS
    ),
    _DESCRIPTOR_CALL,
)

to_initial_exec = rewriter(
    ARCH,
    *(
        Row(R.TLS_GD, code, R.TLS_GOTIE, f"{_THREAD_POINTER} 03 8{base} @")  # add slot, %eax
        for base, code in _GENERAL_DYNAMIC
    ),
    *(
        Row(R.TLS_GOTDESC, f"8d {operand} @", R.TLS_GOTIE, f"8b {operand} @")
        for operand, _ in _OPERANDS
    ),
    _DESCRIPTOR_CALL,
)
