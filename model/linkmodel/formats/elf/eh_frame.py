"""`.eh_frame` as a linker sees it: a run of records, each of which can be kept or dropped alone.

A CIE holds what many functions share. An FDE describes one function, points back at its CIE, and
has the function's address as its first relocated field.
"""

import re
from bisect import bisect_left
from functools import lru_cache
from struct import Struct
from typing import NamedTuple

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.elf.tables import NONE
from linkmodel.formats.errors import FormatError, UnsupportedFormat

EH_FRAME = ".eh_frame"
PC_BEGIN_OFFSET = 8
_EXTENDED_LENGTH = 0xFFFFFFFF
_WORD = 4
_START = Struct("<II")
"""A record's length, and how far back its CIE is."""
_LEB128 = rb"[\x80-\xff]*[\0-\x7f]"
CIE = re.compile(rb"\0\0\0\0[\x01\x03](?:z([PLRSBG]*)\0(?:%b){4}|\0(?:%b){3})" % (_LEB128, _LEB128))
"""Matches a CIE from its ID up to its augmentation data."""

# A DW_EH_PE_* encoding has a format in its low bits. The others say what a pointer counts from.
_ABSPTR, PE_SIGNED, PE_FORMAT, PE_PCREL, _FUNCREL, _INDIRECT = 0x00, 0x08, 0x0F, 0x10, 0x40, 0x80
PE_SIZES = {0x02: 2, 0x03: 4, 0x04: 8, 0x0A: 2, 0x0B: 4, 0x0C: 8}


class FrameRecord(NamedTuple):
    offset: int
    size: int
    """Including the length field."""
    cie: int | None
    """For an FDE, the offset of its CIE. None for a CIE."""
    relocations: tuple[Relocation, ...]
    """In order of offset, which is counted from the start of the section."""

    @property
    def function(self) -> Relocation | None:
        """The relocation that says which code an FDE describes."""
        first = self.relocations[0] if self.cie is not None and self.relocations else None
        return first if first and first.offset == self.offset + PC_BEGIN_OFFSET else None


def is_eh_frame(section: Section) -> bool:
    return section.name == EH_FRAME


def split_eh_frame(section: Section) -> list[FrameRecord]:
    """The CIEs and FDEs, in order. Zero terminators are left out."""
    # The terms of a sum share an offset, and keep their order.
    relocations = sorted(section.relocations, key=lambda relocation: relocation.offset)
    records = []
    for offset, size, cie in frame_bounds(section):
        first, stop = (bisect_left(relocations, (at,)) for at in (offset, offset + size))
        own = tuple(relocations[first:stop])
        records.append(FrameRecord(offset, size, None if cie == offset else cie, own))
    return records


def frame_bounds(section: Section) -> list[tuple[int, int, int]]:
    """Each record's offset and size, and the offset of its CIE, which for a CIE is its own."""
    data, size, unpack = section.data + bytes(_WORD), len(section.data), _START.unpack_from
    records = []
    cies = set()
    offset = 0
    while offset + _WORD <= size:
        length, back = unpack(data, offset)
        if length == _EXTENDED_LENGTH:
            raise UnsupportedFormat(f"{section} has a record with a 64-bit length")
        end = offset + _WORD + length
        if end > size or 0 < length < _WORD:
            raise FormatError(f"{section}: the record at {offset:#x} has an impossible length")
        if length:
            cie = offset + _WORD - back if back else offset
            if not back:
                cies.add(offset)
            elif cie not in cies:
                raise FormatError(f"{section}: the FDE at {offset:#x} does not point at a CIE")
            records.append((offset, end - offset, cie))
        offset = end
    return records


@lru_cache(maxsize=64)
def fde_encoding(cie: bytes, word: int) -> int:
    """The DW_EH_PE_* encoding of the function addresses in this CIE's FDEs.

    NONE if the CIE is damaged or of an unusual kind."""
    match = CIE.match(cie)
    if match is None:
        return NONE
    at = match.end()
    for letter in (match[1] or b"").decode():
        if letter not in "PLR":
            continue
        if at >= len(cie):
            return NONE
        form, at = cie[at], at + 1
        size = word if form & PE_FORMAT == _ABSPTR else PE_SIZES.get(form & PE_FORMAT)
        if letter == "R":
            return form if size and form & ~PE_FORMAT in (0, PE_PCREL) else NONE
        if letter == "P":
            if not size or form & ~(PE_FORMAT | _INDIRECT) > _FUNCREL:
                return NONE
            at += size
    return _ABSPTR
