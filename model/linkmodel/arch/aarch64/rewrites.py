"""AArch64's relaxations. `x86_64/rewrites.py` explains the TLS models between which they convert.

The ABI fixes the registers of a TLS descriptor's four instructions. A compiler may put other code
between them, so each is replaced on its own, by the type of its relocation.
"""

from linkmodel.arch.aarch64 import ARCH, R
from linkmodel.arch.aarch64.assemble import NOP, instruction_at, word
from linkmodel.arch.conventions import Rewrite, Rewriter
from linkmodel.arch.table import Operand
from linkmodel.formats.elf.records import Relocation

_Pair = tuple[tuple[int, R], tuple[int, R]]
"""Two instructions that leave a variable's offset from the thread pointer in x0."""

_LOCAL_EXEC: _Pair = (
    (0xD2A00000, R.TLSLE_MOVW_TPREL_G1),  # movz x0, :tprel_g1:x
    (0xF2800000, R.TLSLE_MOVW_TPREL_G0_NC),  # movk x0, :tprel_g0_nc:x
)
_INITIAL_EXEC: _Pair = (
    (0x90000000, R.TLSIE_ADR_GOTTPREL_PAGE21),  # adrp x0, :gottprel:x
    (0xF9400000, R.TLSIE_LD64_GOTTPREL_LO12_NC),  # ldr x0, [x0, :gottprel_lo12:x]
)
_ADD_THREAD_POINTER = word(0xD53BD041) + word(0x8B000020)  # mrs x1, tpidr_el0; add x0, x1, x0


def _is_general_dynamic(code: bytes, start: int) -> bool:
    """adrp x0, :tlsgd:x; add x0, x0, :tlsgd_lo12:x; bl __tls_get_addr; nop"""
    add, call = instruction_at(code, start + 4), instruction_at(code, start + 8)
    is_add, is_call = add & 0xFFC003FF == 0x91000000, call >> 26 == 0x25
    return is_add and is_call and code.startswith(NOP, start + 12)


def _replacing_by(pair: _Pair) -> Rewriter:
    halves = {R.TLSDESC_ADR_PAGE21: pair[:1], R.TLSDESC_LD64_LO12: pair[1:]}

    def rewrite(code: bytes, old: Relocation) -> Rewrite | None:
        if old.type in (R.TLSDESC_ADD_LO12, R.TLSDESC_CALL):
            return Rewrite(old.offset, NOP)
        if old.type == R.TLSGD_ADR_PAGE21 and _is_general_dynamic(code, old.offset):
            return _put(old, pair, _ADD_THREAD_POINTER)
        return _put(old, halves[R(old.type)]) if old.type in halves else None

    return rewrite


def _put(old: Relocation, instructions: tuple[tuple[int, R], ...], tail: bytes = b"") -> Rewrite:
    code = b"".join(word(instruction) for instruction, _ in instructions)
    types = (type for _, type in instructions)
    new = (old._replace(offset=old.offset + 4 * n, type=type) for n, type in enumerate(types))
    return Rewrite(old.offset, code + tail, tuple(new))


to_local_exec = _replacing_by(_LOCAL_EXEC)
to_initial_exec = _replacing_by(_INITIAL_EXEC)


def without_target(code: bytes, old: Relocation) -> Rewrite | None:
    """A branch to an undefined weak name becomes a no-op, or if conditional, falls through."""
    if old.type in (R.CALL26, R.JUMP26):
        return Rewrite(old.offset, NOP)
    row = ARCH.relocations[old.type]
    if row.operand is not Operand.CALL or not row.immediate:
        return None
    return Rewrite(old.offset, word(row.immediate.insert(4, instruction_at(code, old.offset))))
