"""x86-64's relaxations: cheaper code for when the linker knows more than the compiler did.

Each row gives the bytes that a compiler writes and the bytes that replace them. `@` is the
relocated 32-bit field, and `..` is a byte of the call to `__tls_get_addr` that may be anything.
"""

import re
from typing import NamedTuple

from linkmodel.arch.conventions import Rewrite, Rewriter
from linkmodel.arch.x86_64 import R
from linkmodel.formats.records import Relocation

_FIELD = 4


class _Row(NamedTuple):
    old_type: R
    old: str
    new_type: R
    new: str


def _rewriter(*rows: _Row) -> Rewriter:
    forms: dict[int, list[tuple[int, re.Pattern[bytes], _Row]]] = {}
    for row in rows:
        before = row.old.split().index("@") if "@" in row.old else 0
        words = row.old.replace("@", ".. " * _FIELD).split()
        pattern = "".join("." if word == ".." else rf"\x{word}" for word in words)
        forms.setdefault(row.old_type, []).append((before, re.compile(pattern.encode(), re.S), row))

    def rewrite(code: bytes, old: Relocation) -> Rewrite | None:
        for before, pattern, row in forms.get(old.type, ()):
            start = old.offset - before
            # Any other addend means a part of the slot, which no rewritten form can give.
            whole = old.addend == (-_FIELD if "@" in row.old else 0)
            if whole and start >= 0 and pattern.match(code, start):
                return _apply(row, start, old)
        return None

    return rewrite


def _apply(row: _Row, start: int, old: Relocation) -> Rewrite:
    head, field, tail = row.new.partition("@")
    before = bytes.fromhex(head)
    if not field:
        return Rewrite(start, before, None)
    addend = 0 if row.new_type is R.TPOFF32 else -_FIELD
    new = Relocation(start + len(before), row.new_type, old.symbol, addend)
    return Rewrite(start, before + bytes(_FIELD) + bytes.fromhex(tail), new)


_RIP_OPERANDS = [f"{register << 3 | 5:02x}" for register in range(8)]

bypass_got = _rewriter(
    _Row(R.GOTPCRELX, "ff 15 @", R.PC32, "67 e8 @"),  # call *slot -> call f
    _Row(R.GOTPCRELX, "ff 25 @", R.PC32, "e9 @ 90"),  # jmp *slot -> jmp f
    *(
        _Row(kind, f"8b {operand} @", R.PC32, f"8d {operand} @")  # mov slot, %reg -> lea x, %reg
        for kind in (R.GOTPCRELX, R.REX_GOTPCRELX)
        for operand in _RIP_OPERANDS
    ),
)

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
_DESCRIPTOR_CALL = _Row(R.TLSDESC_CALL, "ff 10", R.NONE, "66 90")

to_local_exec = _rewriter(
    _Row(R.TLSGD, _GD_BY_PLT, R.TPOFF32, _LOCAL_EXEC),
    _Row(R.TLSGD, _GD_BY_GOT, R.TPOFF32, _LOCAL_EXEC),
    _Row(R.TLSGD, _LARGE, R.TPOFF32, f"{_LOCAL_EXEC} {_NOP6}"),
    _Row(R.TLSLD, _LD_BY_PLT, R.TPOFF32, _SHORT_LOCAL_EXEC),
    _Row(R.TLSLD, _LD_BY_GOT, R.TPOFF32, f"{_SHORT_LOCAL_EXEC} 90"),
    _Row(R.TLSLD, _LARGE, R.TPOFF32, f"{_LOCAL_EXEC} {_NOP6}"),
    *(
        _Row(R.GOTPC32_TLSDESC, f"{rex} 8d {operand} @", R.TPOFF32, f"{new_rex} c7 c{register} @")
        for rex, new_rex in (("48", "48"), ("4c", "49"))
        for register, operand in enumerate(_RIP_OPERANDS)
    ),
    _DESCRIPTOR_CALL,
)

to_initial_exec = _rewriter(
    _Row(R.TLSGD, _GD_BY_PLT, R.GOTTPOFF, _INITIAL_EXEC),
    _Row(R.TLSGD, _GD_BY_GOT, R.GOTTPOFF, _INITIAL_EXEC),
    _Row(R.TLSGD, _LARGE, R.GOTTPOFF, f"{_INITIAL_EXEC} {_NOP6}"),
    *(
        _Row(R.GOTPC32_TLSDESC, f"{rex} 8d {operand} @", R.GOTTPOFF, f"{rex} 8b {operand} @")
        for rex in ("48", "4c")
        for operand in _RIP_OPERANDS
    ),
    _DESCRIPTOR_CALL,
)
