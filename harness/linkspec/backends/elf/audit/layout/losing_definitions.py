"""The definitions that lost symbol resolution, and those in unextracted archive members.

They are used to explain what a wrong reference reaches, and to show that a right one does not reach
them.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from linkmodel.arch.read import read_elf
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import STB
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import InputColumns
from linkmodel.link.inputs.objects import global_symbols
from linkmodel.link.resolve.precedence import definition_of
from linkmodel.link.resolve.references import check_sites
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkspec.backends.elf.audit.inputs.inventory import common_piece
from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.backends.elf.audit.layout.recover import Recovery

MOST_MEMBERS = 100
"""If an archive has more unextracted members, as libc.a does, they are read only if a fact asks."""
_SMALL_MEMBER = 1 << 14


def _read_member(arch: Arch, name: str, data: bytes) -> ElfFile | None:
    with suppress(FormatError):
        file = read_elf(name, data)
        check_sites(arch, InputColumns([file]), file.sections)
        return file
    return None


_read_small_member = lru_cache(maxsize=64)(_read_member)
"""Cached, since every link with glibc leaves the same few members unextracted."""


class LosingDefinition(NamedTuple):
    definition: Definition
    rule: str
    """The rule that a linker breaks if it chooses this definition."""
    piece: Piece
    distance: int


class LosingDefinitions:
    def __init__(self, recovery: Recovery) -> None:
        self.recovery, self.plan, self.solver = recovery, recovery.plan, recovery.solver
        self._cut = cache(recovery.inventory.cutter.whole)
        self.taken = {member.file.name for member in self.plan.members}
        self.untaken = {
            archive: [name for name in members if name not in self.taken]
            for archive, members in self.plan.archives.items()
        }

    def piece(self, section: Section) -> Piece:
        return self.recovery.inventory.whole(section) or self._cut(section)[0]

    def read_member(self, archive: str, name: str) -> ElfFile | None:
        data = self.plan.archives[archive][name]
        read = _read_small_member if len(data) <= _SMALL_MEMBER else _read_member
        return read(self.plan.arch, name, data)

    @cached_property
    def left_out(self) -> list[ElfFile]:
        small = (item for item in self.untaken.items() if len(item[1]) <= MOST_MEMBERS)
        files = (self.read_member(archive, name) for archive, names in small for name in names)
        return list(filter(None, files))

    @cached_property
    def _unextracted(self) -> dict[str, list[Definition]]:
        unextracted: dict[str, list[Definition]] = {}
        for file in self.left_out:
            for symbol in global_symbols(file):
                if file.section_of(symbol):
                    unextracted.setdefault(symbol.name, []).append(definition_of(file, symbol))
        return unextracted

    def of(self, target: ResolvedSymbol) -> Iterator[LosingDefinition]:
        """The symbol's losing definitions that would have an address of their own in the output."""
        is_local = target.definition.bind == STB.LOCAL
        unextracted = () if is_local else self._unextracted.get(target.name, ())
        member_rule = "archive.needed-member"
        if target.definition.file in self.taken:
            member_rule = "archive.first-wins"
        for loser in (*target.losers, *unextracted):
            if loser.section and loser.section.is_loaded:
                rule = target.rule if loser in target.losers else member_rule
                entry, distance = self.recovery.inventory.entry(loser, 0)
                if entry is None:
                    entry, distance = self.piece(loser.section), loser.value
                yield LosingDefinition(loser, rule, entry, distance)
            elif loser.kind is Kind.COMMON and target.definition.kind is not Kind.COMMON:
                yield LosingDefinition(loser, target.rule, common_piece(target.name, loser), 0)

    def at(self, target: ResolvedSymbol, address: int) -> LosingDefinition | None:
        """The losing definition that is known to be at this address, or whose bytes are there."""
        solver = self.solver
        for loser in self.of(target):
            piece, start = loser.piece, solver.start_of(loser.piece, loser.distance, address)
            if solver.is_certain(piece):
                is_there = solver.places[piece] == start
            else:
                fits = solver.is_free(piece, start) and solver.fits(piece, start)
                is_there = fits and solver.is_permitted(piece, start)
            if is_there:
                return loser
        return None
