"""How the model writes code for x32. Its PLT is x86-64's, and only its TLS sequences differ."""

from linkmodel.arch.byte_patterns import Row, rewriter
from linkmodel.arch.x32 import ARCH
from linkmodel.arch.x86_64 import R, conventions
from linkmodel.arch.x86_64.rewrites import (
    DESCRIPTOR_CALL,
    LOCAL_DYNAMIC_BY_GOT,
    LOCAL_DYNAMIC_BY_PLT,
    descriptor_to_initial_exec,
    descriptor_to_local_exec,
)

# lea x@tlsgd(%rip), %rdi, then a call to __tls_get_addr, by the PLT or by the GOT.
_GENERAL_DYNAMIC = "48 8d 3d @ 66 66 48 e8 .. .. .. ..", "48 8d 3d @ 66 48 ff 15 .. .. .. .."

_THREAD_POINTER = "64 8b 04 25 00 00 00 00"  # mov %fs:0, %eax
_LOCAL_EXEC = f"{_THREAD_POINTER} 48 8d 80 @"  # lea x@tpoff(%rax), %rax
_INITIAL_EXEC = f"{_THREAD_POINTER} 48 03 05 @"  # add x@gottpoff(%rip), %rax
_SHORT_LOCAL_EXEC = "31 c0 64 8b 00 48 05 @ 90"  # xor %eax, %eax; mov %fs:(%rax), %eax; add $, %rax

_REX_PREFIXES = (0x40, 0x44, 0x48, 0x4C)
_DESCRIPTOR_CALLS = DESCRIPTOR_CALL, Row(R.TLSDESC_CALL, "67 ff 10", R.NONE, "0f 1f 00")

CONVENTIONS = conventions.CONVENTIONS._replace(
    to_local_exec=rewriter(
        ARCH,
        *(Row(R.TLSGD, code, R.TPOFF32, _LOCAL_EXEC) for code in _GENERAL_DYNAMIC),
        Row(R.TLSLD, LOCAL_DYNAMIC_BY_PLT, R.TPOFF32, _SHORT_LOCAL_EXEC),
        Row(R.TLSLD, LOCAL_DYNAMIC_BY_GOT, R.TPOFF32, f"{_SHORT_LOCAL_EXEC} 90"),
        *descriptor_to_local_exec(_REX_PREFIXES),
        *_DESCRIPTOR_CALLS,
    ),
    to_initial_exec=rewriter(
        ARCH,
        *(Row(R.TLSGD, code, R.GOTTPOFF, _INITIAL_EXEC) for code in _GENERAL_DYNAMIC),
        *descriptor_to_initial_exec(_REX_PREFIXES),
        *_DESCRIPTOR_CALLS,
    ),
)
