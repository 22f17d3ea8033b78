"""The FDEs that GNU ld and gold write for an x86 PLT. No linker writes any for the other CPUs.

There are two kinds. Entries that only jump through a slot need no instructions in their FDE. A lazy
PLT pushes words, so its FDE has an expression that finds the frame from the offset in the entry.
"""

import re
from functools import cache
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import EM

_PROGRAM_OFFSET = 17
"""In an FDE: after its length, its CIE, its function, that one's size and an empty augmentation."""
_DW_OP_LIT0 = 0x30

_ENDBR, _JUMP, _PUSH = rb"\xf3\x0f\x1e[\xfa\xfb]", rb"\xff[\x25\xa3]....", rb"\xff[\x35\xb3]...."
_HEADER = rb"(?=%b\xf2?%b).{16}" % (_PUSH, _JUMP)
_LAZY_ENTRIES = {11: _JUMP, 9: _ENDBR, 5: b""}
"""What comes before the push, by the offset at which the push has been done."""
# The code for lazy TLS descriptors may end the PLT. The FDE is a few bytes out there.
_DESCRIPTORS = rb"(?:(?=(?:%b)?%b%b).{16})?" % (_ENDBR, _PUSH, _JUMP)
_PLAIN_ENTRIES = rb"(?:%b\x66\x90|\xf2%b\x90|(?=%b\xf2?%b).{16})+" % (_JUMP, _JUMP, _ENDBR, _JUMP)

_REGISTERS = {EM.X86_64: (7, 16), EM.I386: (4, 8)}
"""DWARF's numbers for the stack pointer and the instruction pointer."""


class PltFrame(NamedTuple):
    """What an FDE is true of, among the code that starts at its function."""

    size: int
    """How far the PLT goes. Zero if the code is no PLT of a known shape."""
    is_lazy: bool = False
    """The FDE has the expression, which no compiler writes."""
    pushes_by: tuple[int, int] | None = None
    """If they differ, the offsets that the FDE and the entries have for the end of the push."""


def read_plt_frame(arch: Arch, cie: bytes, fde: bytes, code: memoryview) -> PltFrame | None:
    """None if the records are not of either kind."""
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
    """The CIE from its ID on, and the lazy FDE's instructions before and after the offset."""
    (sp, ip), word = _REGISTERS[EM(arch.machine)], arch.slot_size
    # Pointers are PC-relative. The frame is one word up the stack, and the return address below it.
    cie = b"\0\0\0\0\x01zR\0\x01" + bytes([0x80 - word, ip, 1, 0x1B, 0x0C, sp, word, 0x80 + ip, 1])
    # In the header the frame is two words up, and three after its push, which takes 6 bytes.
    header = bytes([0x0E, 2 * word, 0x40 + 6, 0x0E, 3 * word, 0x40 + 10])
    # In an entry it is at sp + word + (((ip & 15) >= offset) << log2(word)).
    before = bytes([0x0F, 11, 0x70 + sp, word, 0x70 + ip, 0, _DW_OP_LIT0 + 15, 0x1A])
    return cie, header + before, bytes([0x2A, _DW_OP_LIT0 + word.bit_length() - 1, 0x24, 0x22])
