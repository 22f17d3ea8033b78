"""The records that objects and images share, read with every bound checked.

LIEF parses both, but it accepts damage and hides where each record lies, which an audit must know.
"""

from collections.abc import Iterator
from struct import Struct
from typing import Any, NamedTuple

from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError

FILE_HEADER = Struct("<HH4xIIHH")
SECTION_HEADER = Struct("<8sIIIII4xH2xI")
SYMBOL = Struct("<8sIhHBB")


class FileHeader(NamedTuple):
    machine: int
    section_count: int
    symbols_offset: int
    symbol_count: int
    optional_size: int
    flags: int


class SectionHeader(NamedTuple):
    name: bytes
    virtual_size: int
    address: int
    raw_size: int
    offset: int
    relocations_offset: int
    relocation_count: int
    flags: int


class File(NamedTuple):
    name: str
    data: bytes

    def part(self, offset: int, size: int, what: str) -> bytes:
        if size and offset + size > len(self.data):
            raise FormatError(f"{self.name}: {what} runs past the end of the file")
        return self.data[offset : offset + size]

    def records(self, form: Struct, offset: int, count: int, what: str) -> Iterator[Any]:
        return form.iter_unpack(self.part(offset, form.size * count, what))

    def header(self, offset: int) -> FileHeader:
        return FileHeader(*next(self.records(FILE_HEADER, offset, 1, "the COFF header")))

    def section_headers(self, offset: int) -> list[SectionHeader]:
        """The section headers that follow the COFF header at this offset."""
        header = self.header(offset)
        start = offset + FILE_HEADER.size + header.optional_size
        rows = self.records(SECTION_HEADER, start, header.section_count, "the section table")
        return [SectionHeader(*row) for row in rows]

    def strings(self, header: FileHeader) -> bytes:
        """The table of long names. It follows the symbols, and begins with its own size."""
        if not header.symbols_offset:
            return b""
        start = header.symbols_offset + header.symbol_count * SYMBOL.size
        size = int.from_bytes(self.part(start, 4, "the symbol table"), "little")
        return self.part(start, size, "the string table")

    def long_name(self, strings: bytes, offset: int) -> str:
        end = strings.find(b"\0", offset)
        if offset < 4 or end < 0:
            raise FormatError(f"{self.name}: a name lies outside the string table")
        return decode_name(strings[offset:end])

    def section_name(self, header: SectionHeader, strings: bytes) -> str:
        name = header.name.partition(b"\0")[0]
        if strings and name.startswith(b"/") and name[1:].isdigit():
            return self.long_name(strings, int(name[1:]))
        return decode_name(name)
