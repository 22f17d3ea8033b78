"""A Mach-O file as plain data: a header, and the load commands that locate everything else.

Every table is checked against the file's bounds here, before anything reads it.
"""

from dataclasses import dataclass, field
from functools import cached_property
from struct import Struct
from typing import Any, NamedTuple

from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.macho.abi import CPUS, LC, MAGIC, S_ATTR, SG_READ_ONLY, VM_PROT, S
from linkmodel.macho.nlist import NLIST, Symbol, read_symbols

HEADER = Struct("<4sIIIIIII")
U32 = Struct("<I")
PAIR = Struct("<II")
LINKEDIT_DATA = Struct("<8xII")
_SEGMENT = Struct("<8x16sQQQQIIII")
_SECTION = Struct("<16s16sQQIIIIIII4x")
_SYMTAB = Struct("<8xIIII")
_INDIRECT_TABLE = Struct("<56xII")
_ZEROFILL = (S.ZEROFILL, S.THREAD_LOCAL_ZEROFILL)


class Relocation(NamedTuple):
    offset: int
    number: int
    """A symbol's index if it is external, and otherwise a section's, counting from 1."""
    is_relative: bool
    size: int
    is_external: bool
    type: int


@dataclass(frozen=True, eq=False)
class Section:
    segment: str
    name: str
    address: int
    size: int
    offset: int
    align: int
    flags: int
    first_indirect: int
    """`reserved1`: where its entries start in the indirect symbol table."""
    stub_size: int
    """`reserved2`."""
    data: bytes = field(repr=False)
    relocations: tuple[Relocation, ...] = field(repr=False)

    @property
    def type(self) -> int:
        return self.flags & 0xFF

    @property
    def is_code(self) -> bool:
        return bool(self.flags & (S_ATTR.PURE_INSTRUCTIONS | S_ATTR.SOME_INSTRUCTIONS))

    def __str__(self) -> str:
        return f"{self.segment},{self.name}"


@dataclass(frozen=True, eq=False)
class Segment:
    name: str
    address: int
    size: int
    offset: int
    most_protection: int
    protection: int
    flags: int
    data: bytes = field(repr=False)
    sections: tuple[Section, ...] = field(repr=False)

    @property
    def final_protection(self) -> int:
        return self.protection & ~VM_PROT.WRITE if self.flags & SG_READ_ONLY else self.protection

    def holds(self, address: int, size: int = 1) -> bool:
        return self.address <= address <= self.address + self.size - size


class Command(NamedTuple):
    kind: int
    data: bytes
    """The whole command, including its `cmd` and `cmdsize` fields."""


@dataclass(frozen=True, eq=False)
class MachO:
    name: str
    cpu: str
    type: int
    flags: int
    commands: tuple[Command, ...] = field(repr=False)
    data: bytes = field(repr=False)

    def all(self, *kinds: int) -> list[Command]:
        return [command for command in self.commands if command.kind in kinds]

    def fields(self, layout: Struct, *kinds: int) -> tuple[Any, ...] | None:
        """The fields of the one command of these kinds, or None if there is no such command."""
        found = self.all(*kinds)
        if len(found) > 1:
            raise FormatError(f"{self.name} has more than one LC_{LC(found[0].kind).name}")
        return self.unpack(layout, found[0].data, 0, "a load command") if found else None

    def unpack(self, layout: Struct, data: bytes, offset: int, what: str) -> tuple[Any, ...]:
        if not 0 <= offset <= len(data) - layout.size:
            raise FormatError(f"{self.name}: {what} is cut short")
        return layout.unpack_from(data, offset)

    def part(self, offset: int, size: int, what: str) -> bytes:
        if size and offset + size > len(self.data):
            raise FormatError(f"{self.name}: {what} lies beyond the end of the file")
        return self.data[offset : offset + size]

    def string(self, command: Command) -> str:
        """The path in a command that names a library, dyld or an rpath."""
        (start,) = self.unpack(U32, command.data, 8, "a load command")
        text, end, _ = command.data[start:].partition(b"\0")
        if not end:
            raise FormatError(f"{self.name}: the path in a load command has no end")
        return decode_name(text)

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        return tuple(self._segment(command.data) for command in self.all(LC.SEGMENT_64))

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        return tuple(section for segment in self.segments for section in segment.sections)

    @cached_property
    def symbol_tables(self) -> tuple[tuple[int, int], ...]:
        """The offset and the size of the symbols, of their names and of the indirect symbols."""
        symbols, count, names, size = self.fields(_SYMTAB, LC.SYMTAB) or (0, 0, 0, 0)
        indirect, entries = self.fields(_INDIRECT_TABLE, LC.DYSYMTAB) or (0, 0)
        return (symbols, count * NLIST.size), (names, size), (indirect, entries * U32.size)

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        table = self.part(*self.symbol_tables[0], "the symbol table")
        names = self.part(*self.symbol_tables[1], "the string table")
        return tuple(read_symbols(self.name, table, names, len(self.sections)))

    @cached_property
    def indirect_symbols(self) -> tuple[int, ...]:
        table = self.part(*self.symbol_tables[2], "the indirect symbol table")
        return tuple(number for (number,) in U32.iter_unpack(table))

    def _segment(self, command: bytes) -> Segment:
        fields = self.unpack(_SEGMENT, command, 0, "a segment's command")
        label, address, size, offset, stored, most, protection, count, flags = fields
        name = _text(label)
        sections = (self._section(command, _SEGMENT.size + n * _SECTION.size) for n in range(count))
        data = self.part(offset, stored, f"the segment {name}")
        return Segment(name, address, size, offset, most, protection, flags, data, tuple(sections))

    def _section(self, command: bytes, at: int) -> Section:
        fields = self.unpack(_SECTION, command, at, "a segment's command")
        label, segment, address, size, offset, power, table, count, flags, first, stub = fields
        what = f"the section {_text(label)}"
        if power >= 32:
            raise FormatError(f"{self.name}: {what} asks for an alignment of 2^{power}")
        data = b"" if flags & 0xFF in _ZEROFILL else self.part(offset, size, what)
        entries = PAIR.iter_unpack(self.part(table, count * PAIR.size, f"a relocation of {what}"))
        relocations = tuple(_relocation(*entry) for entry in entries)
        where = (address, size, offset, 1 << power)
        return Section(_text(segment), _text(label), *where, flags, first, stub, data, relocations)


def read_macho(name: str, data: bytes) -> MachO:
    if data.startswith((b"\xca\xfe\xba\xbe", b"\xce\xfa\xed\xfe")):
        raise UnsupportedFormat(f"{name} is a universal or a 32-bit Mach-O file")
    if not data.startswith(MAGIC) or len(data) < HEADER.size:
        raise FormatError(f"{name} is not a Mach-O file")
    _, cpu_type, _, kind, count, size, flags, _ = HEADER.unpack_from(data)
    cpu = next((cpu for cpu, number in CPUS.items() if number == cpu_type), None)
    if cpu is None:
        raise FormatError(f"{name} is for the unknown CPU type {cpu_type:#x}")
    table, commands, at = data[HEADER.size : HEADER.size + size], list[Command](), 0
    while len(commands) < count and at + PAIR.size <= len(table):
        command, length = PAIR.unpack_from(table, at)
        if length < PAIR.size or length % 8:
            raise FormatError(f"{name}: load command {len(commands)} has the size {length}")
        commands.append(Command(command, table[at : at + length]))
        at += length
    if len(commands) != count or not at == size == len(table):
        raise FormatError(f"{name}: its load commands do not add up to `ncmds` and `sizeofcmds`")
    return MachO(name, cpu, kind, flags, tuple(commands), data)


def _relocation(offset: int, info: int) -> Relocation:
    is_relative, size, is_external = info >> 24 & 1, 1 << (info >> 25 & 3), info >> 27 & 1
    symbol, kind = info & 0xFFFFFF, info >> 28
    return Relocation(offset, symbol, bool(is_relative), size, bool(is_external), kind)


def _text(label: bytes) -> str:
    return decode_name(label.partition(b"\0")[0])
