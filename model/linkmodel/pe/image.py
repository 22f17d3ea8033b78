"""A PE image as a loader sees it: headers, and sections at addresses that count from its base.

Every address here is such a relative virtual address (RVA). tables.py reads the tables that the
data directories point to.
"""

from dataclasses import dataclass, field
from struct import Struct
from typing import Any, NamedTuple

from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError
from linkmodel.pe.abi import DIRECTORY, FILE, WORD
from linkmodel.pe.records import FILE_HEADER, SECTION_HEADER, File, FileHeader

_SIGNATURE_POINTER = 0x3C
_SIGNATURE = b"PE\0\0"
_PE32_PLUS = 0x20B
_OPTIONAL = Struct("<H14xI4xQII16xII4xHH36xI")
_DIRECTORY = Struct("<II")
_LONGEST_NAME = 4096


class Segment(NamedTuple):
    """A section of an image. The loader maps each, so they do the job of ELF's segments."""

    name: str
    address: int
    size: int
    flags: int
    offset: int
    raw_size: int
    data: bytes
    """Beyond these bytes it holds zeros."""

    @property
    def end(self) -> int:
        return self.address + self.size


@dataclass(frozen=True, eq=False)
class Image:
    file: File = field(repr=False)
    header: FileHeader
    directories: tuple[range, ...]
    segments: tuple[Segment, ...]
    table_end: int
    """Where the section table, the last of the headers, ends."""

    # The fields of the optional header, in the order of _OPTIONAL.
    entry: int
    base: int
    """The preferred load address, ImageBase."""
    section_alignment: int
    file_alignment: int
    size: int
    headers_size: int
    subsystem: int
    dll_flags: int

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def is_dll(self) -> bool:
        return bool(self.header.flags & FILE.DLL)

    @property
    def can_move(self) -> bool:
        return not self.header.flags & FILE.RELOCS_STRIPPED

    def directory(self, kind: DIRECTORY) -> range:
        is_there = kind < len(self.directories) and self.directories[kind].start
        return self.directories[kind] if is_there else range(0)

    def segment_at(self, address: int, size: int = 1) -> Segment | None:
        return next((s for s in self.segments if s.address <= address <= s.end - size), None)

    def read(self, address: int, size: int, what: str = "an address") -> bytes:
        if not size:
            return b""
        segment = self.segment_at(address, size)
        if segment is None:
            raise FormatError(f"{self.name}: {what} at {address:#x} lies outside the sections")
        start = address - segment.address
        return segment.data[start : start + size].ljust(size, b"\0")

    def peek(self, address: int, size: int) -> bytes:
        """Up to `size` bytes, as far as the file stores them for the section at that address."""
        segment = self.segment_at(address)
        return segment.data[address - segment.address :][:size] if segment else b""

    def unpack(self, form: Struct, address: int, what: str) -> tuple[Any, ...]:
        return form.unpack(self.read(address, form.size, what))

    def word(self, address: int, what: str = "a word") -> int:
        return int.from_bytes(self.read(address, WORD, what), "little")

    def string(self, address: int, what: str) -> str:
        text, end, _ = self.peek(address, _LONGEST_NAME).partition(b"\0")
        if not text or not end:
            raise FormatError(f"{self.name}: {what} at {address:#x} is not a string")
        return decode_name(text)


def is_image(data: bytes) -> bool:
    return data.startswith(b"MZ")


def read_image(name: str, data: bytes) -> Image:
    file = File(name, data)
    start = int.from_bytes(data[_SIGNATURE_POINTER : _SIGNATURE_POINTER + 4], "little")
    if not is_image(data) or not data.startswith(_SIGNATURE, start):
        raise FormatError(f"{name} is not a PE image")
    start += len(_SIGNATURE)
    header, optional = file.header(start), start + FILE_HEADER.size
    magic, *fields, count = next(file.records(_OPTIONAL, optional, 1, "the optional header"))
    if magic != _PE32_PLUS or _OPTIONAL.size + count * _DIRECTORY.size > header.optional_size:
        raise FormatError(f"{name} has no sound PE32+ optional header")
    rows = file.records(_DIRECTORY, optional + _OPTIONAL.size, count, "the data directories")
    directories = tuple(range(address, address + size) for address, size in rows)
    try:
        strings = file.strings(header)
    except FormatError:  # A loader never reads the symbol table, so damage there does not matter.
        strings = b""
    segments = []
    for h in file.section_headers(start):
        title, size = file.section_name(h, strings), h.virtual_size or h.raw_size
        contents = file.part(h.offset, h.raw_size, f"section {title}")[:size] if h.offset else b""
        segments.append(Segment(title, h.address, size, h.flags, h.offset, h.raw_size, contents))
    table_end = optional + header.optional_size + len(segments) * SECTION_HEADER.size
    return Image(file, header, directories, tuple(segments), table_end, *fields)
