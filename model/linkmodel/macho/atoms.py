"""Splitting an object into atoms: the runs of bytes that a linker may move, drop or merge.

With MH_SUBSECTIONS_VIA_SYMBOLS every symbol starts an atom, so -ffunction-sections is not needed.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import Unsupported
from linkmodel.macho.abi import LC, MH_FLAG, N_DESC, S_ATTR, N, S
from linkmodel.macho.file import MachO, Section
from linkmodel.macho.nlist import Symbol

_LITERAL_SIZES = {S.FOUR_BYTE_LITERALS: 4, S.EIGHT_BYTE_LITERALS: 8, S.SIXTEEN_BYTE_LITERALS: 16}
_LITERALS = (S.CSTRING_LITERALS, *_LITERAL_SIZES)
_MODELLED = (S.REGULAR, S.ZEROFILL, S.COALESCED, S.MOD_INIT_FUNC_POINTERS, *_LITERALS)
UNWIND = ("__compact_unwind", "__eh_frame")


class Use(Enum):
    """What a relocated field does with its target."""

    POINTER = "holds its address"
    ADDRESS = "reaches it by its distance"
    CALL = "calls it"
    GOT = "reads its address from a slot"
    DIFFERENCE = "holds its distance from another"


class Location(NamedTuple):
    """An offset in an atom."""

    atom: "Atom | None"
    """None for an absolute value."""
    offset: int


@dataclass(frozen=True, eq=False)
class Reference:
    offset: int
    size: int
    type: str
    use: Use
    target: Location | str
    """A location in the same object, or a global symbol's name."""
    label: str
    addend: int = 0
    minus: Location | str | None = None
    bias: int = 0
    """How many bytes of the instruction follow the field. The CPU counts from the end of those."""


@dataclass(eq=False)
class Atom:
    file: str
    section: Section
    start: int
    """Its offset in the section."""
    size: int
    align: int
    symbols: list[Symbol] = field(default_factory=list, repr=False)
    references: list[Reference] = field(default_factory=list, repr=False)
    hints: list[tuple[int, tuple[int, ...]]] = field(default_factory=list, repr=False)
    """Linker optimisation hints: a kind, and the offsets of the instructions."""
    mask: bytes = field(default=b"", repr=False)
    """The bits of `data` that a linker may not change."""

    @property
    def data(self) -> bytes:
        return self.section.data[self.start : self.start + self.size]

    @property
    def address(self) -> int:
        """Its address in the object file."""
        return self.section.address + self.start

    @property
    def is_literal(self) -> bool:
        return self.section.type in _LITERALS

    def __str__(self) -> str:
        names = (s.name for s in self.symbols if not s.name.startswith(("ltmp", "L")))
        return f"{next(names, f'{self.section.name}+{self.start:#x}')} in {self.file}"


class Object:
    """An object's atoms, for the sections that are loaded and are not unwind tables."""

    def __init__(self, file: MachO) -> None:
        self.file = file
        if file.all(LC.LINKER_OPTION) or any(s.kind == N.INDR for s in file.symbols):
            raise Unsupported(f"linker options or indirect aliases in {file.name}")
        if any(s.kind == N.SECT and s.description & N_DESC.SYMBOL_RESOLVER for s in file.symbols):
            raise Unsupported(f"a symbol resolver in {file.name}")
        self.atoms = {
            section: self._cut(section, [s for s in file.symbols if self._is_in(s, section)])
            for section in file.sections
            if not section.flags & S_ATTR.DEBUG and section.name not in UNWIND
        }
        for symbol in (symbol for symbol in file.symbols if symbol.kind == N.SECT):
            if file.sections[symbol.section - 1] in self.atoms:
                atom, _ = self.location(symbol.section, symbol.value)
                atom.symbols.append(symbol)

    def location(self, number: int, address: int) -> tuple[Atom, int]:
        """The atom of section `number` that holds an address, or the nearest, and the offset in
        it."""
        if not 1 <= number <= len(self.file.sections):
            raise FormatError(f"{self.file.name} refers to section {number}, which it lacks")
        if not (atoms := self.atoms.get(section := self.file.sections[number - 1])):
            raise Unsupported(f"a reference into {section} of {self.file.name}")
        atom = atoms[max(bisect_right(atoms, address, key=lambda atom: atom.address) - 1, 0)]
        return atom, address - atom.address

    def place_of(self, symbol: Symbol) -> Location:
        if symbol.kind == N.SECT:
            return Location(*self.location(symbol.section, symbol.value))
        return Location(None, symbol.value)

    def _is_in(self, symbol: Symbol, section: Section) -> bool:
        return symbol.kind == N.SECT and self.file.sections[symbol.section - 1] is section

    def _cut(self, section: Section, symbols: list[Symbol]) -> list[Atom]:
        name = self.file.name
        if S.THREAD_LOCAL_REGULAR <= section.type <= S.THREAD_LOCAL_VARIABLE_POINTERS:
            raise Unsupported(f"thread-local variables, in {name}")
        if section.type not in _MODELLED or section.name.startswith(("__objc", "__cfstring")):
            raise Unsupported(f"the section {section} of {name}")
        starts = {0}
        if section.type == S.CSTRING_LITERALS:
            starts.update(found.end() for found in re.finditer(b"\0", section.data[:-1]))
        elif section.type in _LITERAL_SIZES:
            starts.update(range(0, section.size, _LITERAL_SIZES[S(section.type)]))
        elif self.file.flags & MH_FLAG.SUBSECTIONS_VIA_SYMBOLS:
            starts.update(
                symbol.value - section.address
                for symbol in symbols
                if not symbol.description & N_DESC.ALT_ENTRY and not symbol.name.startswith("L")
            )
        if min(starts) < 0 or max(starts) > section.size:
            raise FormatError(f"{name}: a symbol lies outside {section}")
        bounds = [*sorted(starts), section.size]
        return [
            Atom(name, section, start, end - start, min(section.align, start & -start or 1 << 32))
            for start, end in pairwise(bounds)
        ]
