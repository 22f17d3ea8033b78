"""x86-64's relaxations: cheaper code for when the linker knows more than the compiler did."""

from linkmodel.arch.byte_patterns import Row, rewriter
from linkmodel.arch.conventions import Rewrite
from linkmodel.arch.x86_64 import ARCH, PADDED_CALL, R
from linkmodel.formats.elf.records import Relocation

_RIP_OPERANDS = [f"{register << 3 | 5:02x}" for register in range(8)]

_bypass_got = rewriter(
    ARCH,
    Row(R.GOTPCRELX, "ff 15 @", R.PC32, "67 e8 @"),  # call *slot -> call f
    Row(R.GOTPCRELX, "ff 25 @", R.PC32, "e9 @ 90"),  # jmp *slot -> jmp f
    *(
        Row(kind, f"8b {operand} @", R.PC32, f"8d {operand} @")  # mov slot, %reg -> lea x, %reg
        for kind in (R.GOTPCRELX, R.REX_GOTPCRELX)
        for operand in _RIP_OPERANDS
    ),
)


def bypass_got(code: bytes, relocation: Relocation) -> Rewrite | None:
    """A prefix put after a TLS sequence's padding would make its call one of 16 bits on AMD."""
    is_padded = code.endswith(PADDED_CALL, 0, relocation.offset)
    return None if is_padded else _bypass_got(code, relocation)


# lea x@tlsgd(%rip), %rdi, then a call to __tls_get_addr. The variable's address ends in %rax.
_GD_BY_PLT = "66 48 8d 3d @ 66 66 48 e8 .. .. .. .."
_GD_BY_GOT = "66 48 8d 3d @ 66 48 ff 15 .. .. .. .."
# The same with x@tlsld, which gives the address of the module's whole block.
_LD_BY_PLT = "48 8d 3d @ e8 .. .. .. .."
_LD_BY_GOT = "48 8d 3d @ ff 15 .. .. .. .."
# Either, in the large code model: movabs $__tls_get_addr@pltoff, %rax; add %reg, %rax; call *%rax
_LARGE = "48 8d 3d @ 48 b8 .. .. .. .. .. .. .. .. .. 01 .. ff d0"

_THREAD_POINTER = "64 48 8b 04 25 00 00 00 00"  # mov %fs:0, %rax
_LOCAL_EXEC = f"{_THREAD_POINTER} 48 8d 80 @"  # lea x@tpoff(%rax), %rax
_INITIAL_EXEC = f"{_THREAD_POINTER} 48 03 05 @"  # add x@gottpoff(%rip), %rax
_SHORT_LOCAL_EXEC = "31 c0 64 48 8b 00 48 05 @"  # xor %eax, %eax; mov %fs:(%rax), %rax; add $, %rax
_NOP6 = "66 0f 1f 44 00 00"

# lea x@tlsdesc(%rip), %reg, and later call *(%rax). The offset from the thread pointer is in %rax.
_DESCRIPTOR_CALL = Row(R.TLSDESC_CALL, "ff 10", R.NONE, "66 90")

to_local_exec = rewriter(
    ARCH,
    Row(R.TLSGD, _GD_BY_PLT, R.TPOFF32, _LOCAL_EXEC),
    Row(R.TLSGD, _GD_BY_GOT, R.TPOFF32, _LOCAL_EXEC),
    Row(R.TLSGD, _LARGE, R.TPOFF32, f"{_LOCAL_EXEC} {_NOP6}"),
    Row(R.TLSLD, _LD_BY_PLT, R.TPOFF32, _SHORT_LOCAL_EXEC),
    Row(R.TLSLD, _LD_BY_GOT, R.TPOFF32, f"{_SHORT_LOCAL_EXEC} 90"),
    Row(R.TLSLD, _LARGE, R.TPOFF32, f"{_LOCAL_EXEC} {_NOP6}"),
    *(
        Row(R.GOTPC32_TLSDESC, f"{rex} 8d {operand} @", R.TPOFF32, f"{new_rex} c7 c{register} @")
        for rex, new_rex in (("48", "48"), ("4c", "49"))
        for register, operand in enumerate(_RIP_OPERANDS)
    ),
    _DESCRIPTOR_CALL,
)

to_initial_exec = rewriter(
    ARCH,
    Row(R.TLSGD, _GD_BY_PLT, R.GOTTPOFF, _INITIAL_EXEC),
    Row(R.TLSGD, _GD_BY_GOT, R.GOTTPOFF, _INITIAL_EXEC),
    Row(R.TLSGD, _LARGE, R.GOTTPOFF, f"{_INITIAL_EXEC} {_NOP6}"),
    *(
        Row(R.GOTPC32_TLSDESC, f"{rex} 8d {operand} @", R.GOTTPOFF, f"{rex} 8b {operand} @")
        for rex in ("48", "4c")
        for operand in _RIP_OPERANDS
    ),
    _DESCRIPTOR_CALL,
)
