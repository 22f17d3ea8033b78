"""The shorter forms that RISC-V's instructions may take, after the psABI's linker relaxations.

The assembler writes the longest form, and marks it with R_RISCV_RELAX. It cannot know what the
linker will delete. So it also writes the most padding that each alignment could need, and marks
that with R_RISCV_ALIGN.
"""

from collections.abc import Sequence
from functools import lru_cache, partial

from linkmodel.arch.riscv64 import ARCH, R
from linkmodel.arch.shrinking import Form, Shrinking, Slack
from linkmodel.formats.elf.records import Relocation

_EF_RISCV_RVC = 1  # Two-byte instructions may be used.
_OPCODE, _RD = 0x7F, 0x1F << 7
_LUI, _AUIPC, _JAL, _JALR = 0x37, 0x17, 0x6F, 0x67
_RA, _A0, _ALL_BUT_IMMEDIATE = 1 << 7, 10 << 7, 0xFFFFF
_C_OPCODE, _C_LI, _C_LUI, _C_J, _C_JAL = 0xE003, 0x4001, 0x6001, 0xA001, 0x2001
_GONE, _NOP = Form(0), Form(4, 0x13, 2**32 - 1)


def _same(length: int, code: int) -> Form:
    return Form(length, code & (_OPCODE | _RD), _OPCODE | _RD)


def _call(code: int, word_size: int) -> tuple[Form, ...]:
    """AUIPC and JALR become one jump: from the place, or from zero to an undefined weak name."""
    link = code >> 32 & _RD
    jump = Form(4, _JAL | link, _OPCODE | _RD, R.JAL)
    compressed = _C_JAL if link == _RA and word_size == 4 else _C_J  # Only RV32 has C.JAL.
    short = jump, _same(4, _JALR | link), Form(2, compressed, _C_OPCODE, R.RVC_JUMP)
    return _same(8, code), _same(8, _LUI | code & _RD), *short


def _high(code: int) -> tuple[Form, ...]:
    """A high half may be deleted if its target is near gp, tp or address zero."""
    return _same(4, code), _same(4, _LUI | code & _RD), _GONE


def _absolute_high(code: int) -> tuple[Form, ...]:
    rd = code & _RD
    short = (Form(2, opcode | rd, _C_OPCODE | _RD) for opcode in (_C_LUI, _C_LI))
    return _same(4, code), *short, _GONE


def _thread_pointer_add(code: int) -> tuple[Form, ...]:
    return Form(4, code % 2**32, 2**32 - 1), _GONE


def _low(code: int) -> tuple[Form, ...]:
    """A load from the GOT may become one of a small constant."""
    return Form(4, 0b11, 0b11), Form(2, _C_LI | code & _RD, _C_OPCODE | _RD)


def _descriptor_high(code: int) -> tuple[Form, ...]:
    """A program needs at most two of a TLS descriptor's four instructions, usually the last."""
    return _NOP, *_high(code)


def _descriptor_load(code: int) -> tuple[Form, ...]:
    return Form(4, code & _ALL_BUT_IMMEDIATE, _ALL_BUT_IMMEDIATE), _NOP, _GONE


def _descriptor_add(code: int) -> tuple[Form, ...]:
    return _same(4, _LUI | _A0), _same(4, _AUIPC | _A0), *_descriptor_load(code)


_DESCRIPTOR_STEPS = (R.TLSDESC_LOAD_LO12, R.TLSDESC_ADD_LO12)
_CALLS = (R.CALL, R.CALL_PLT)
_FORMS = {
    **dict.fromkeys((R.PCREL_HI20, R.GOT_HI20, R.TPREL_HI20), _high),
    R.HI20: _absolute_high,
    R.TPREL_ADD: _thread_pointer_add,
    R.PCREL_LO12_I: _low,
    R.TLSDESC_HI20: _descriptor_high,
    R.TLSDESC_LOAD_LO12: _descriptor_load,
    R.TLSDESC_ADD_LO12: _descriptor_add,
}
_RELAX, _ALIGN, _DESCRIPTOR = map(int, (R.RELAX, R.ALIGN, R.TLSDESC_HI20))  # Enums are slow.


@lru_cache(maxsize=1 << 14)
def _forms(kind: int, code: bytes, flags: int, word_size: int) -> tuple[Form, ...]:
    word = int.from_bytes(code, "little")
    forms = _call(word, word_size) if kind in _CALLS else _FORMS[R(kind)](word)
    return tuple(form for form in forms if form.length != 2 or flags & _EF_RISCV_RVC)


def _slacks(
    word_size: int, code: bytes, relocations: Sequence[Relocation], flags: int
) -> list[Slack]:
    marked = {at for at, kind, _, _ in relocations if kind == _RELAX}
    if any(kind == _DESCRIPTOR and at in marked for at, kind, _, _ in relocations):
        # A descriptor's sequence is marked only at its first instruction.
        marked.update(at for at, kind, _, _ in relocations if kind in _DESCRIPTOR_STEPS)
    slacks = []
    for at, kind, _, addend in relocations:
        if kind == _ALIGN and addend > 0:
            slacks.append(Slack(at, at + addend, align=1 << addend.bit_length()))
        elif at in marked and (kind in _CALLS or kind in _FORMS):
            forms = _forms(kind, code[at : at + (8 if kind in _CALLS else 4)], flags, word_size)
            slacks.append(Slack(at, at + forms[0].length, forms))
    return slacks


def riscv_shrinking(word_size: int) -> Shrinking:
    return Shrinking(partial(_slacks, word_size), unit=2)


SHRINKING = riscv_shrinking(ARCH.word_size)
