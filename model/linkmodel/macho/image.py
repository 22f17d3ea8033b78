"""A linked file as dyld sees it: memory, the pointers to fix, the libraries and the exports."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from struct import Struct
from typing import NamedTuple

from linkmodel.formats.errors import FormatError
from linkmodel.formats.stream import Stream
from linkmodel.macho.abi import LC, WORD, S
from linkmodel.macho.chains import read_chains
from linkmodel.macho.exports import Export, read_exports
from linkmodel.macho.file import LINKEDIT_DATA, MachO, Segment, read_macho
from linkmodel.macho.opcodes import Fixup, read_binds, read_rebases

LIBRARY_COMMANDS = (LC.LOAD_DYLIB, LC.LOAD_WEAK_DYLIB, LC.REEXPORT_DYLIB, LC.LOAD_UPWARD_DYLIB)
_TABLES = ("rebase table", "bind table", "weak bind table", "lazy bind table", "export trie")
_DYLD_INFO = Struct("<8x10I")
_VERSIONS = Struct("<16xII")
_MAIN = Struct("<8xQ8x")


class Dependency(NamedTuple):
    install_name: str
    command: int


@dataclass(frozen=True, eq=False)
class Image:
    """Addresses are those in the file, without the slide. Any method may raise FormatError."""

    file: MachO

    @cached_property
    def segments(self) -> list[Segment]:
        """The segments that can be accessed, which leaves out __PAGEZERO."""
        return [segment for segment in self.file.segments if segment.protection]

    @cached_property
    def base(self) -> int:
        """The address of the header, from which exports and the entry point are counted."""
        for segment in self.segments:
            if segment.offset == 0 and segment.data:
                return segment.address
        raise FormatError(f"{self.file.name}: no segment maps the header")

    def segment_at(self, address: int, size: int = 1) -> Segment | None:
        return next((segment for segment in self.segments if segment.holds(address, size)), None)

    def read(self, address: int, size: int) -> bytes:
        """Returns no bytes unless the whole range is mapped."""
        if (segment := self.segment_at(address, size)) is None:
            return b""
        start = address - segment.address
        return segment.data[start : start + size].ljust(size, b"\0")

    def number(self, address: int, size: int, signed: bool = False) -> int:
        return int.from_bytes(self.read(address, size), "little", signed=signed)

    @cached_property
    def libraries(self) -> list[Dependency]:
        """The libraries that it needs. A bind's library ordinal counts them from 1."""
        return [Dependency(self.file.string(c), c.kind) for c in self.file.all(*LIBRARY_COMMANDS)]

    def paths(self, kind: LC) -> list[str]:
        return [self.file.string(command) for command in self.file.all(kind)]

    def versions(self, *kinds: LC) -> dict[str, tuple[int, ...]]:
        """The current and the compatibility version that goes with each install name."""
        file = self.file
        return {
            file.string(command): file.unpack(_VERSIONS, command.data, 0, "a load command")
            for command in file.all(*kinds)
        }

    def tables(self) -> Iterator[tuple[int, int]]:
        """The offset and the size of each table that is read at run time."""
        file = self.file
        info = file.fields(_DYLD_INFO, LC.DYLD_INFO, LC.DYLD_INFO_ONLY) or ()
        yield from zip(info[::2], info[1::2], strict=True)
        for kind in (LC.DYLD_EXPORTS_TRIE, LC.DYLD_CHAINED_FIXUPS, LC.CODE_SIGNATURE):
            yield file.fields(LINKEDIT_DATA, kind) or (0, 0)
        yield from file.symbol_tables

    @property
    def entry(self) -> int | None:
        main = self.file.fields(_MAIN, LC.MAIN)
        return self.base + main[0] if main else None

    @property
    def is_chained(self) -> bool:
        return bool(self.file.all(LC.DYLD_CHAINED_FIXUPS))

    @cached_property
    def exports(self) -> dict[str, Export]:
        trie = self._own_table(LC.DYLD_EXPORTS_TRIE, "export trie") or self._table("export trie")
        return read_exports(trie)

    @cached_property
    def fixups(self) -> list[Fixup]:
        """The rebases and binds that are applied at load time, in dyld's order."""
        segments = self.file.segments
        if chains := self._own_table(LC.DYLD_CHAINED_FIXUPS, "table of chained fixups"):
            return list(read_chains(chains, segments, self.base))
        return [
            *read_rebases(self._table("rebase table"), segments),
            *read_binds(self._table("bind table"), segments, "bind"),
            *read_binds(self._table("weak bind table"), segments, "weak-bind"),
        ]

    @cached_property
    def lazy_binds(self) -> list[Fixup]:
        table, found = self._table("lazy bind table"), list[Fixup]()
        while table.has_more:
            found += read_binds(table, self.file.segments, "lazy-bind")
        return found

    def lazy_bind_at(self, offset: int) -> Fixup | None:
        """The lazy bind that dyld_stub_binder carries out when it is given this offset."""
        table = self._table("lazy bind table")
        table.at = offset
        return next(read_binds(table, self.file.segments, "lazy-bind"), None)

    def initialisers(self) -> Iterator[tuple[int, bool]]:
        """The address of each entry, and whether it is a pointer or an offset from the header."""
        for section in self.file.sections:
            if section.type in (S.MOD_INIT_FUNC_POINTERS, S.INIT_FUNC_OFFSETS):
                size = WORD if section.type == S.MOD_INIT_FUNC_POINTERS else 4
                if section.size % size or not self.segment_at(section.address, section.size):
                    raise FormatError(f"{self.file.name}: {section} is not whole, or not mapped")
                for offset in range(0, section.size, size):
                    yield section.address + offset, size == WORD

    def _table(self, name: str) -> Stream:
        info = self.file.fields(_DYLD_INFO, LC.DYLD_INFO, LC.DYLD_INFO_ONLY) or (0,) * 10
        offset, size = info[2 * _TABLES.index(name) :][:2]
        return self._stream(name, offset, size)

    def _own_table(self, kind: LC, name: str) -> Stream | None:
        place = self.file.fields(LINKEDIT_DATA, kind)
        return self._stream(name, *place) if place else None

    def _stream(self, name: str, offset: int, size: int) -> Stream:
        return Stream(f"{self.file.name}: the {name}", self.file.part(offset, size, f"the {name}"))


def read_image(name: str, data: bytes) -> Image:
    return Image(read_macho(name, data))
