"""SHF_MERGE sections: runs of strings or constants, of which a linker need keep one copy each."""

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.errors import FormatError


def is_mergeable(section: Section) -> bool:
    """Entries that are patched or written to are not what their bytes say, so they stay apart."""
    return (
        section.flags & (SHF.MERGE | SHF.WRITE | SHF.COMPRESSED) == SHF.MERGE
        and section.type == SHT.PROGBITS
        and _width(section) > 0
        and section.size % _width(section) == 0
        and not section.relocations
    )


def _width(section: Section) -> int:
    """`mold -r` leaves strings with no width, and later merges them as strings of bytes."""
    return section.entsize or int(bool(section.flags & SHF.STRINGS) and section.data[-1:] == b"\0")


def split_mergeable(section: Section) -> list[tuple[int, bytes]]:
    """Each entry with its offset. A string includes its terminator."""
    data, width = section.data, _width(section)
    if not section.flags & SHF.STRINGS:
        return [(start, data[start : start + width]) for start in range(0, len(data), width)]
    terminator = bytes(width)
    entries = []
    start = 0
    while start < len(data):
        end = data.find(terminator, start)
        while end >= 0 and end % width:
            end = data.find(terminator, end + 1)
        if end < 0:
            raise FormatError(f"{section}: the last string has no terminator")
        entries.append((start, data[start : end + width]))
        start = end + width
    return entries
