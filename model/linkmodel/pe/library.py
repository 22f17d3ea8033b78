"""A `.lib` file: an archive of objects, or an import library, which lists what a DLL exports.

A linker never reads the DLL itself. Each import is a member, in one of two forms with the same
meaning. The short form is a header and two strings. GNU's long form is a whole object, which holds
that import's pieces of the import tables.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from struct import Struct
from typing import NamedTuple

from linkmodel.formats.archive import read_archive
from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.pe.abi import BY_ORDINAL, IMPORT_PREFIX
from linkmodel.pe.coff import CoffFile, Section, Symbol
from linkmodel.pe.read_coff import ANONYMOUS, read_coff
from linkmodel.pe.records import File
from linkmodel.pe.x86_64 import MACHINE

_SHORT = Struct("<6xH4xIHH")
_CODE, _DATA = 0, 1
_ORDINAL, _NAME, _NOPREFIX, _UNDECORATE, _EXPORTAS = range(5)
_NAME_FIELD = 12
"""The offset in an import descriptor of the pointer to the DLL's name."""


class Import(NamedTuple):
    symbol: str
    dll: str
    wanted: str | int
    """The name or the ordinal that the loader is to look up."""
    is_data: bool

    @property
    def names(self) -> tuple[str, ...]:
        """The symbols that it defines: its slot and, for a function, a thunk that jumps through
        it."""
        slot = IMPORT_PREFIX + self.symbol
        return (slot,) if self.is_data else (slot, self.symbol)


@dataclass(frozen=True, eq=False)
class Library:
    name: str
    members: tuple[CoffFile | Import, ...] = field(repr=False)
    index: Mapping[str, CoffFile | Import] = field(repr=False)
    """The first member for each name in the index. Archivers differ on listing weak externals."""


def read_library(name: str, data: bytes) -> Library:
    archive = read_archive(name, data)
    parsed = [_member(f"{name}({member.name})", member.data) for member in archive.members]
    defined = {
        symbol.name: (file, symbol)
        for file in parsed
        if isinstance(file, CoffFile)
        for symbol in file.globals
        if symbol.section > 0
    }
    members: dict[int, CoffFile | Import] = {}
    for position, member in enumerate(parsed):
        if isinstance(member, Import) or all(s.group != ".idata" for s in member.sections):
            members[position] = member
        # The other members start or end a DLL's tables.
        elif found := _long_import(member, defined):
            members[position] = found
    index: dict[str, CoffFile | Import] = {}
    for symbol, position in archive.index or ():
        if position in members:
            index.setdefault(symbol, members[position])
    return Library(name, tuple(members.values()), index)


def _member(name: str, data: bytes) -> CoffFile | Import:
    if not data.startswith(ANONYMOUS + b"\0\0"):
        return read_coff(name, data)
    file = File(name, data)
    machine, size, ordinal, bits = next(file.records(_SHORT, 0, 1, "the import header"))
    kind, naming = bits & 3, bits >> 2
    *strings, _ = map(decode_name, file.part(_SHORT.size, size, "an import's name").split(b"\0"))
    if machine != MACHINE or len(strings) < 2 + (naming == _EXPORTAS) or not all(strings[:2]):
        raise FormatError(f"{name} is not a sound import for x86-64")
    if kind not in (_CODE, _DATA) or naming > _EXPORTAS:
        raise UnsupportedFormat(f"{name} is an import of an unknown kind")
    symbol = strings[0]
    bare = symbol[1:] if symbol[0] in "?@_" else symbol
    wanted: dict[int, str | int] = {
        _ORDINAL: ordinal,
        _NAME: symbol,
        _NOPREFIX: bare,
        _UNDECORATE: bare.partition("@")[0],
        _EXPORTAS: strings[-1],
    }
    return Import(symbol, strings[1], wanted[naming], kind == _DATA)


def _long_import(file: CoffFile, defined: Mapping[str, tuple[CoffFile, Symbol]]) -> Import | None:
    """Its lookup entry, in .idata$4, has the name or ordinal. Its .idata$7 refers to the import
    descriptor, which names the DLL."""

    def follow(owner: CoffFile, section: Section, offset: int) -> tuple[CoffFile, Section, int]:
        for relocation in (r for r in section.relocations if r.offset == offset):
            symbol = owner.symbols[relocation.symbol]
            home, symbol = (owner, symbol) if symbol.section else defined[symbol.name]
            if target := home.section_of(symbol):
                return home, target, symbol.value + relocation.addend
        raise KeyError(offset)

    def text(_: CoffFile, section: Section, offset: int, skip: int = 0) -> str:
        return decode_name(section.data[offset + skip :].partition(b"\0")[0])

    names = [symbol.name for symbol in file.globals if symbol.section > 0]
    slot = next((name for name in names if name.startswith(IMPORT_PREFIX)), None)
    if slot is None:
        return None
    symbol, parts = slot.removeprefix(IMPORT_PREFIX), {s.name: s for s in file.sections}
    try:
        head, descriptor, offset = follow(file, parts[".idata$7"], 0)
        dll = text(*follow(head, descriptor, offset + _NAME_FIELD))
        entry = int.from_bytes(parts[".idata$4"].data, "little")
        wanted: str | int = entry & 0xFFFF
        if not entry & BY_ORDINAL:
            wanted = text(*follow(file, parts[".idata$4"], 0), skip=2)
    except KeyError:
        raise UnsupportedFormat(f"{file.name} is a long import of an unknown shape") from None
    return Import(symbol, dll, wanted, symbol not in names)
