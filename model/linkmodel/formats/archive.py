"""`ar` archives: whole files one after another, and an index of the names that each defines.

A thin archive has the headers and the index only, and its members stay where they are on disk.
"""

from collections.abc import Callable, Iterator
from dataclasses import field
from struct import unpack_from
from typing import NamedTuple

from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.frozen import frozen_by_type
from linkmodel.formats.part import FilePart

MAGIC = b"!<arch>\n"
THIN_MAGIC = b"!<thin>\n"

_HEADER_SIZE = 60
_LONG_NAMES = b"//"
_INDEX_WIDTHS = {b"/": 4, b"/SYM64/": 8}


class ArchiveMember(NamedTuple):
    name: str
    part: FilePart

    @property
    def data(self) -> bytes:
        return self.part.read()


@frozen_by_type
class Archive:
    """An archive's members, without its symbol index and its table of long names."""

    name: str
    members: tuple[ArchiveMember, ...] = field(repr=False)
    index: tuple[tuple[str, int], ...] | None = field(repr=False)
    """Each indexed symbol, with the position of its member in `members`. None if there is no
    index."""


def is_archive(data: bytes) -> bool:
    return data.startswith((MAGIC, THIN_MAGIC))


def read_archive(
    name: str, data: bytes, read_thin_member: Callable[[str], bytes] | None = None
) -> Archive:
    if data.startswith(THIN_MAGIC) and read_thin_member is None:
        raise UnsupportedFormat(f"the thin archive {name}")
    long_names = b""
    index = None
    members: list[ArchiveMember] = []
    positions = {}
    for offset, label, body in _entries(name, data):
        if label in _INDEX_WIDTHS:
            # Microsoft's libraries repeat the index, in another form under the same label.
            index = _index(name, body.read(), _INDEX_WIDTHS[label]) if index is None else index
        elif label == _LONG_NAMES:
            long_names = body.read()
        else:
            # In a thin archive, GNU ar may leave a slash after the offset of a long name.
            if label.startswith(b"/") and (digits := label[1:].rstrip(b"/ ")).isdigit():
                label = _long_name(long_names, int(digits))
            member = decode_name(label.removesuffix(b"/"))
            positions[offset] = len(members)
            if read_thin_member and data.startswith(THIN_MAGIC):
                body = FilePart.of(read_thin_member(member))
            members.append(ArchiveMember(member, body))
    if index is None:
        return Archive(name, tuple(members), None)
    symbols, offsets = index
    if not positions.keys() >= set(offsets):
        raise FormatError(f"{name}: the archive's index points at no member")
    listed = zip(symbols, map(positions.__getitem__, offsets), strict=True)
    return Archive(name, tuple(members), tuple(listed))


def _long_name(table: bytes, offset: int) -> bytes:
    end = table.find(b"\n", offset)
    if end < 0:  # Microsoft's libraries end each name with a null byte.
        end = table.find(b"\0", offset)
    return table[offset : end if end >= 0 else None].partition(b"\0")[0]


def _entries(name: str, data: bytes) -> Iterator[tuple[int, bytes, FilePart]]:
    """The offset, name field and contents of each member, including the two special ones."""
    offset = len(MAGIC)
    while offset < len(data):
        header = data[offset : offset + _HEADER_SIZE]
        label, digits = header[:16].rstrip(), header[48:58].strip()
        if header[58:] != b"`\n" or not digits.isdigit():
            raise FormatError(f"{name}: the archive has a damaged header at {offset:#x}")
        is_stored = data.startswith(MAGIC) or label == _LONG_NAMES or label in _INDEX_WIDTHS
        start, size = offset + _HEADER_SIZE, int(digits) if is_stored else 0
        if start + size > len(data):
            raise FormatError(f"{name}: the archive ends inside a member")
        yield offset, label, FilePart(data, start, size)
        offset = start + size + size % 2


def _index(name: str, body: bytes, width: int) -> tuple[list[str], tuple[int, ...]]:
    """The symbol index: a count, that many member offsets and that many names.

    The numbers are big-endian on every CPU."""
    count = int.from_bytes(body[:width], "big")
    symbols = decode_name(body[(count + 1) * width :]).split("\0")
    if len(symbols) <= count:
        raise FormatError(f"{name}: the archive's index is truncated")
    if not count:
        return [], ()
    return symbols[:count], unpack_from(f">{count}{'I' if width == 4 else 'Q'}", body, width)
