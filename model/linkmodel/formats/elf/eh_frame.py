"""`.eh_frame` as a linker sees it: a run of records, each of which can be kept or dropped alone.

A CIE holds what many functions share. An FDE describes one function, points back at its CIE, and
has the function's address as its first relocated field.
"""

from bisect import bisect_left
from typing import NamedTuple

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import WORD, Relocation
from linkmodel.formats.errors import FormatError, UnsupportedFormat

PC_BEGIN_OFFSET = 8
_EXTENDED_LENGTH = 0xFFFFFFFF


class FrameRecord(NamedTuple):
    offset: int
    size: int
    """With the length field."""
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
    return section.name == ".eh_frame"


def split_eh_frame(section: Section) -> list[FrameRecord]:
    """The CIEs and FDEs, in order. Zero terminators are left out."""
    # The terms of a sum share an offset, and keep their order.
    relocations = sorted(section.relocations, key=lambda relocation: relocation.offset)
    records: list[FrameRecord] = []
    cies = set()
    offset = 0
    while offset + WORD.size <= len(section.data):
        (length,) = WORD.unpack_from(section.data, offset)
        if length == _EXTENDED_LENGTH:
            raise UnsupportedFormat(f"{section} has a record with a 64-bit length")
        end = offset + WORD.size + length
        if end > len(section.data) or 0 < length < WORD.size:
            raise FormatError(f"{section}: the record at {offset:#x} has an impossible length")
        if length:
            (back,) = WORD.unpack_from(section.data, offset + WORD.size)
            cie = offset + WORD.size - back if back else None
            if cie is None:
                cies.add(offset)
            elif cie not in cies:
                raise FormatError(f"{section}: the FDE at {offset:#x} does not point at a CIE")
            first = bisect_left(relocations, (offset,))
            own = relocations[first : bisect_left(relocations, (end,))]
            records.append(FrameRecord(offset, end - offset, cie, tuple(own)))
        offset = end
    return records
