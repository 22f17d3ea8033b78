"""RISC-V's PLT, as the psABI gives it (rules plt.lazy and plt.shape).

`x86_64/plt.py` explains the idea. Here every unbound slot leads straight to the header. An entry
leaves its return address in t1 and the header's address in t3, and the header works out from the
difference which entry was called.
"""

from functools import partial

from linkmodel.arch.conventions import Code, PltAddresses, PltCode
from linkmodel.arch.riscv64 import R
from linkmodel.arch.table import Arch

_HEADER_SIZE, _ENTRY_SIZE = 32, 16
_LOAD = {4: 0x2003, 8: 0x3003}
"""LW and LD, by the size of a word."""


def _word(instruction: int) -> bytes:
    return instruction.to_bytes(4, "little")


def _high(arch: Arch, instruction: int, distance: int) -> bytes:
    row = arch.relocations[R.PCREL_HI20]
    if not row.fits(distance):
        raise OverflowError(row.name)
    return row.encode(distance, _word(instruction))


def _low(arch: Arch, instruction: int, number: int) -> bytes:
    return arch.relocations[R.LO12_I].encode(number, _word(instruction))


def _header(arch: Arch, at: PltAddresses) -> bytes:
    to_got, word, load = at.got - at.address, arch.word_size, _LOAD[arch.word_size]
    shift = (_ENTRY_SIZE // word).bit_length() - 1
    return (
        _high(arch, 0x00000397, to_got)  # auipc t2, GOT
        + _word(0x41C30333)  # sub t1, t1, t3: how far into the PLT the entry's call returns
        + _low(arch, 0x00038E00 | load, to_got)  # ld t3, GOT[0]: the loader's resolver
        + _low(arch, 0x00030313, -_HEADER_SIZE - 12)  # addi t1, t1: the entry's offset
        + _low(arch, 0x00038293, to_got)  # addi t0, t2, GOT
        + _low(arch, 0x00035313, shift)  # srli t1, t1: the slot's offset
        + _low(arch, 0x00028280 | load, word)  # ld t0, GOT[1]: which module
        + _word(0x000E0067)  # jr t3
    )


def _entry(arch: Arch, at: PltAddresses) -> bytes:
    return (
        _high(arch, 0x00000E17, at.slot - at.address)  # auipc t3, slot
        + _low(arch, 0x000E0E00 | _LOAD[arch.word_size], at.slot - at.address)  # ld t3, slot
        + _word(0x000E0367)  # jalr t1, t3
        + _word(0x00000013)  # nop
    )


def plt_for(arch: Arch) -> PltCode:
    entry = Code(_ENTRY_SIZE, partial(_entry, arch))
    return PltCode(Code(_HEADER_SIZE, partial(_header, arch)), entry, lazy_offset=None, stub=entry)
