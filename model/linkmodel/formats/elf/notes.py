"""Notes: records of an owner's name, a type and some contents, for loaders and other tools."""

from collections.abc import Iterator
from struct import Struct
from typing import NamedTuple

from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Segment, align_up

NOTE_HEADER = Struct("<III")
"""The size of the name, the size of the contents, and the type."""


class NoteKind(NamedTuple):
    """A type means something only together with its owner's name."""

    name: bytes
    type: int


ABI_TAG = NoteKind(b"GNU\0", 1)
BUILD_ID = NoteKind(b"GNU\0", 3)
PROPERTIES = NoteKind(b"GNU\0", 5)
PACKAGE = NoteKind(b"FDO\0", 0xCAFE1A7E)


class Note(NamedTuple):
    kind: NoteKind
    contents: bytes
    start: int
    end: int
    """Offsets in the bytes that it was read from. The padding after the contents is left out."""


def note_alignment(stated: int) -> int:
    """The alignment of notes in a section or a segment that states this alignment."""
    return 8 if stated == 8 else 4


def read_notes(data: bytes, start: int, end: int, align: int) -> Iterator[Note]:
    """The notes in this range, up to the first that does not fit in it."""
    end = min(end, len(data))
    while start + NOTE_HEADER.size <= end:
        name_size, size, kind = NOTE_HEADER.unpack_from(data, start)
        name = start + NOTE_HEADER.size
        contents = start + align_up(NOTE_HEADER.size + name_size, align)
        if contents + size > end:
            return
        owner = data[name : name + name_size]
        yield Note(NoteKind(owner, kind), data[contents : contents + size], start, contents + size)
        start = contents + align_up(size, align)


def notes_in(image: Image, segment: Segment) -> Iterator[Note]:
    """The notes that a reader finds by going through the segment from its start."""
    end = segment.offset + segment.filesz
    return read_notes(image.data, segment.offset, end, note_alignment(segment.align))


def pack_note(kind: NoteKind, contents: bytes) -> bytes:
    """The owner's name must have four bytes, so that it needs no padding under either alignment."""
    header = NOTE_HEADER.pack(len(kind.name), len(contents), kind.type)
    return header + kind.name + contents + bytes(-len(contents) % 4)
