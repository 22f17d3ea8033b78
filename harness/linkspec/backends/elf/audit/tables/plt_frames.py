"""Recognises the FDEs that GNU ld and gold write for an x86 PLT. Other CPUs' PLTs have none.

There are two kinds. If the entries only jump through a slot, the FDE needs no CFI instructions. A
lazy PLT pushes words, so its FDE has a DWARF expression that computes the CFA from the offset of
the instruction pointer within the entry.
"""

import re
from functools import cache
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import EM

_PROGRAM_OFFSET = 17
"""Where an FDE's instructions start: after four 4-byte fields and an empty augmentation."""
_DW_OP_LIT0 = 0x30

_ENDBR, _JUMP, _PUSH = rb"\xf3\x0f\x1e[\xfa\xfb]", rb"\xff[\x25\xa3]....", rb"\xff[\x35\xb3]...."
_HEADER = rb"(?=%b\xf2?%b).{16}" % (_PUSH, _JUMP)
_LAZY_ENTRIES = {11: _JUMP, 9: _ENDBR, 5: b""}
"""The code that precedes an entry's `push`, keyed by the offset at which that `push` ends."""
# The PLT may end with the trampoline for lazy TLS descriptors. Linkers cover it with the same FDE,
# although that is slightly wrong for it.
_DESCRIPTORS = rb"(?:(?=(?:%b)?%b%b).{16})?" % (_ENDBR, _PUSH, _JUMP)
_PLAIN_ENTRIES = rb"(?:%b\x66\x90|\xf2%b\x90|(?=%b\xf2?%b).{16})+" % (_JUMP, _JUMP, _ENDBR, _JUMP)

_REGISTERS = {EM.X86_64: (7, 16), EM.I386: (4, 8)}
"""DWARF's numbers for the stack pointer and the instruction pointer."""


class PltFrame(NamedTuple):
    """How a PLT's FDE compares with the code at its address."""

    size: int
    """The length of the PLT. Zero if the code is not a PLT of a known form."""
    is_lazy: bool = False
    """The FDE has the lazy PLT's expression, which no compiler writes."""
    pushes_by: tuple[int, int] | None = None
    """Where an entry's `push` ends according to the FDE, and in fact. None if the two agree."""


def read_plt_frame(arch: Arch, cie: bytes, fde: bytes, code: memoryview) -> PltFrame | None:
    """Returns None if the CIE and the FDE are not of either kind."""
    if arch.machine not in _REGISTERS or fde[_PROGRAM_OFFSET - 1 : _PROGRAM_OFFSET] != b"\0":
        return None
    wanted_cie, before, after = _templates(arch)
    if cie[4:].rstrip(b"\0") != wanted_cie:
        return None
    program = fde[_PROGRAM_OFFSET:].rstrip(b"\0")
    if not program:
        entries = re.match(_PLAIN_ENTRIES, code, re.DOTALL)
        return PltFrame(entries.end() if entries else 0)
    if program[: len(before)] != before or program[len(before) + 1 :] != after:
        return None
    stated = program[len(before)] - _DW_OP_LIT0
    for offset, start in _LAZY_ENTRIES.items():
        entry = rb"(?=%b\x68....\xf2?\xe9).{16}" % start
        if plt := re.match(rb"%b(?:%b)+%b" % (_HEADER, entry, _DESCRIPTORS), code, re.DOTALL):
            return PltFrame(plt.end(), True, None if stated == offset else (stated, offset))
    plt = re.match(_HEADER + _DESCRIPTORS, code, re.DOTALL) if stated in _LAZY_ENTRIES else None
    return PltFrame(plt.end() if plt else 0, True)


@cache
def _templates(arch: Arch) -> tuple[bytes, bytes, bytes]:
    """Return the expected CIE without its length, and the lazy FDE's instructions before and after
    the byte that gives the end of the `push`."""
    (sp, ip), word = _REGISTERS[EM(arch.machine)], arch.slot_size
    # Pointers are PC-relative. The frame is one word up the stack, and the return address below it.
    cie = b"\0\0\0\0\x01zR\0\x01" + bytes([0x80 - word, ip, 1, 0x1B, 0x0C, sp, word, 0x80 + ip, 1])
    # In the header the frame is two words up, and three after its push, which takes 6 bytes.
    header = bytes([0x0E, 2 * word, 0x40 + 6, 0x0E, 3 * word, 0x40 + 10])
    # In an entry it is at sp + word + (((ip & 15) >= offset) << log2(word)).
    before = bytes([0x0F, 11, 0x70 + sp, word, 0x70 + ip, 0, _DW_OP_LIT0 + 15, 0x1A])
    return cie, header + before, bytes([0x2A, _DW_OP_LIT0 + word.bit_length() - 1, 0x24, 0x22])
