"""The inputs' relocations, in the form in which the linker works on them.

A *reference* is an input's relocation, together with the symbol that it resolves to (its *target*)
and the place of its field in the output. `Reference` is a single one, and `References` has them all
as columns. There, a target is a number in `TargetTable`, and a relocation type is a number in
`Rows`. A *row* is the description of one relocation type: see `arch/table.py`.
"""

from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from linkmodel.arch.table import Arch, RelocationType
from linkmodel.formats.elf.abi import SHN, STB, STT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.elf.tables import NONE, Flags, Numbers
from linkmodel.link.columns import numbers
from linkmodel.link.emit.columns import Places
from linkmodel.link.emit.places import Place
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.precedence import definition_of
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol

TLS_START = "_TLS_MODULE_BASE_"
_TLS_BLOCK = ResolvedSymbol(
    TLS_START, Definition(Kind.LINKER, "", type=STT.TLS, anchor=TLS_START), "relocation.tls"
)


class Reference(NamedTuple):
    """An input's relocation, with its target and the place of its field in the output."""

    section: Section
    relocation: Relocation
    """Its `symbol` is the target's number in `TargetTable`."""
    target: ResolvedSymbol
    place: Place


class References(NamedTuple):
    """Many references as columns, in the order in which their sections were placed."""

    section: Numbers
    offset: Numbers
    """The offset in that input section."""
    row: Numbers
    target: Numbers
    addend: Numbers
    anchor: Numbers
    """The output section."""
    position: Numbers
    """The offset in the output section."""

    @classmethod
    def joined(cls, *parts: "References") -> "References":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def place(self) -> Places:
        return Places(self.anchor, self.position)

    def take(self, which: Numbers | Flags) -> "References":
        return References(*(column[which] for column in self))


class Rows:
    """A CPU's relocation types, numbered without gaps."""

    def __init__(self, arch: Arch) -> None:
        self.types = numbers(sorted(arch.relocations))
        self.listed = [arch.relocations[number] for number in self.types.tolist()]
        self.sizes = numbers(row.size for row in self.listed)

    def of_types(self, types: Numbers) -> Numbers:
        """Converts relocation types to row numbers."""
        return self.types.searchsorted(types)

    def where(self, test: Callable[[RelocationType], bool]) -> Flags:
        """For each row, whether it passes the test."""
        return np.fromiter(map(test, self.listed), bool)


rows_of = cache(Rows)


class TargetTable:
    """Numbers everything that a reference can resolve to.

    The objects' symbols come first, and each stands for the definition in its own file. The global
    names follow, and each stands for the definition that won."""

    def __init__(self, plan: Plan) -> None:
        symbols, resolved = plan.inputs.symbols, plan.target_columns
        self._plan = plan
        self._first_symbol: list[int] = plan.inputs.first_symbol.tolist()
        self._own: dict[int, ResolvedSymbol] = {}
        self.names = [*resolved.names, _TLS_BLOCK]
        self.first_name = len(symbols.bind)
        self.tls_block = self.first_name + len(resolved.names)
        """The start of this module's thread-local variables, which relaxed code may refer to."""
        self.of_symbol: Numbers = np.where(
            resolved.name == NONE, np.arange(self.first_name), self.first_name + resolved.name
        )
        """The target of a relocation against each of the objects' symbols."""

        def column(own: Numbers, winning: Numbers) -> Numbers:
            both = np.concatenate((own, np.full(len(self.names), NONE)))
            both[self.of_symbol] = winning
            return both

        self.section = column(symbols.section, resolved.section)
        self.type = column(symbols.type, resolved.type)
        self.value = column(symbols.value, resolved.value)
        is_common = (symbols.shndx == SHN.COMMON.value) | (
            symbols.shndx == SHN.X86_64_LCOMMON.value
        )
        self.value[: self.first_name][is_common] = 0  # st_value is an alignment.

    def __getitem__(self, number: int) -> ResolvedSymbol:
        if number >= self.first_name:
            return self.names[number - self.first_name]
        position = bisect_right(self._first_symbol, number) - 1
        file, index = self._plan.objects[position], number - self._first_symbol[position]
        symbol = file.symbols[index]
        if symbol.bind == STB.LOCAL:
            return self._plan.targets[file][index]
        if number not in self._own:
            own = definition_of(file, symbol)
            self._own[number] = ResolvedSymbol(symbol.name, own, "unwind.frames", is_local=True)
        return self._own[number]

    def names_where(self, test: Callable[[ResolvedSymbol], bool]) -> Flags:
        """For each target, whether it is a global name that passes the test."""
        flags = np.zeros(len(self.section), bool)
        flags[self.first_name :] = list(map(test, self.names))
        return flags
