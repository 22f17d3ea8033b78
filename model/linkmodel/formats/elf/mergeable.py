"""SHF_MERGE sections: arrays of strings or constants, in which a linker may merge equal entries."""

from itertools import pairwise

import numpy as np

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.errors import FormatError

_MERGE, _STRINGS = SHF.MERGE.value, SHF.STRINGS.value
_DECIDING_FLAGS = SHF.MERGE | SHF.WRITE | SHF.COMPRESSED
_IS_ZERO = b"\1" + bytes(255)


def is_mergeable(section: Section) -> bool:
    """A section that is relocated or writable cannot be merged, since its entries may change."""
    return (
        section.flags & _DECIDING_FLAGS == _MERGE
        and section.type == SHT.PROGBITS
        and _width(section) > 0
        and section.size % _width(section) == 0
        and not section.relocations
    )


def _width(section: Section) -> int:
    """The size of a constant or a character. `mold -r` writes strings with an sh_entsize of zero,
    and later merges them as strings of bytes."""
    return section.entsize or int(bool(section.flags & _STRINGS) and section.data[-1:] == b"\0")


def split_mergeable(section: Section) -> list[tuple[int, bytes]]:
    """Each entry with its offset. A string includes its terminator."""
    ends = (np.frombuffer(entry_ends(section), bool).nonzero()[0] + 1).tolist()
    return [(start, section.data[start:end]) for start, end in pairwise((0, *ends))]


def entry_ends(section: Section) -> bytes:
    """A flag for each byte of the section: one if it is the last of an entry, and zero if not."""
    data, width = section.data, _width(section)
    if not data:
        return b""
    if not section.flags & _STRINGS:
        return (bytes(width - 1) + b"\1") * (len(data) // width)
    if any(data[-width:]):
        raise FormatError(f"{section}: the last string has no terminator")
    if width == 1:
        return data.translate(_IS_ZERO)
    ends = np.zeros(len(data), bool)
    ends[width - 1 :: width] = ~np.frombuffer(data, np.uint8).reshape(-1, width).any(axis=1)
    return ends.tobytes()
