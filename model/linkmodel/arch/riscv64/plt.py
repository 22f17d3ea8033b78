"""RISC-V's PLT, as the psABI gives it (rules plt.lazy and plt.shape).

An entry leaves its return address in t1, and where it jumped to in t3. Every unbound slot leads to
the header, which works out from those two which function is meant.
"""

from linkmodel.arch.conventions import Code, Jump, PltCode
from linkmodel.arch.riscv64 import ARCH, R

_HEADER_SIZE, _ENTRY_SIZE = 32, 16


def _word(instruction: int) -> bytes:
    return instruction.to_bytes(4, "little")


def _high(instruction: int, distance: int) -> bytes:
    row = ARCH.relocations[R.PCREL_HI20]
    if not row.fits(distance):
        raise OverflowError(row.name)
    return row.encode(distance, _word(instruction))


def _low(instruction: int, number: int) -> bytes:
    return ARCH.relocations[R.LO12_I].encode(number, _word(instruction))


def _header(at: Jump) -> bytes:
    to_got = at.got - at.address
    return (
        _high(0x00000397, to_got)  # auipc t2, GOT
        + _word(0x41C30333)  # sub t1, t1, t3: how far into the PLT the entry's call returns
        + _low(0x0003BE03, to_got)  # ld t3, GOT[0]: the loader's resolver
        + _low(0x00030313, -_HEADER_SIZE - 12)  # addi t1, t1: the entry's offset
        + _low(0x00038293, to_got)  # addi t0, t2, GOT
        + _word(0x00135313)  # srli t1, t1, 1: the slot's offset
        + _word(0x0082B283)  # ld t0, GOT[1]: which module
        + _word(0x000E0067)  # jr t3
    )


def _entry(at: Jump) -> bytes:
    return (
        _high(0x00000E17, at.slot - at.address)  # auipc t3, slot
        + _low(0x000E3E03, at.slot - at.address)  # ld t3, slot
        + _word(0x000E0367)  # jalr t1, t3
        + _word(0x00000013)  # nop
    )


_ENTRY = Code(_ENTRY_SIZE, _entry)
PLT = PltCode(Code(_HEADER_SIZE, _header), _ENTRY, lazy_offset=None, stub=_ENTRY)
