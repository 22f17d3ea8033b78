"""A shared library as an input to a link: the names that it exports and those that it needs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from linkmodel.formats.elf.abi import STB, STV, VER_NDX_LOCAL
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.link.symbols import Definition, Kind
from linkmodel.link.variance.dialect import Dialect

_LOCAL, _DEFAULT = STB.LOCAL.value, STV.DEFAULT.value


@dataclass(frozen=True, eq=False)
class Library:
    """A shared library, under the name by which the link found it."""

    name: str
    """As messages give it."""
    needed_name: str
    """What DT_NEEDED would say: its SONAME, or else the name by which it was found."""
    image: Image = field(repr=False)

    @cached_property
    def exports(self) -> dict[str, DynamicSymbol]:
        """A default version answers to `name` and `name@VERSION`; any other to the second only."""
        exports: dict[str, DynamicSymbol] = {}
        for symbol in self.image.symbols:
            if not symbol.is_defined or symbol.bind == _LOCAL or symbol.versym == VER_NDX_LOCAL:
                continue
            if symbol.version:
                exports.setdefault(f"{symbol.name}@{symbol.version}", symbol)
            if not symbol.is_hidden_version:
                exports.setdefault(symbol.name, symbol)
        return exports

    @cached_property
    def undefined(self) -> tuple[DynamicSymbol, ...]:
        return tuple(s for s in self.image.symbols if s.name and not s.is_defined)

    @cached_property
    def mentioned(self) -> frozenset[str]:
        """The names for which the library would use a program's definition, if it saw one."""
        replaceable = {k for k, symbol in self.exports.items() if symbol.visibility == _DEFAULT}
        needed = {symbol.name for symbol in self.undefined if not symbol.version}
        return frozenset(replaceable | needed)

    def definition(self, key: str) -> Definition | None:
        symbol = self.exports.get(key)
        if symbol is None:
            return None
        return Definition(
            Kind.SHARED,
            self.name,
            symbol.bind,
            symbol.type,
            value=symbol.value,
            size=symbol.size,
            version=symbol.version,
            hidden_version=symbol.is_hidden_version,
            visibility=symbol.visibility,
        )

    def is_initialised(self, address: int) -> bool:
        """As against lying in `.bss`."""
        load = self.image.load_at(address)
        return load is not None and address < load.vaddr + load.filesz

    def aliases(self, definition: Definition) -> tuple[DynamicSymbol, ...]:
        """Every name of one variable, its own included. A copy relocation must move them all."""
        return tuple(self._by_place.get((definition.value, definition.type), ()))

    @cached_property
    def _by_place(self) -> dict[tuple[int, int], list[DynamicSymbol]]:
        found: dict[tuple[int, int], list[DynamicSymbol]] = {}
        for symbol in self.image.symbols:
            if symbol.is_defined:
                found.setdefault((symbol.value, symbol.type), []).append(symbol)
        return found


class Mention(NamedTuple):
    """One place on the command line at which a library stands."""

    library: Library
    as_needed: bool
    is_idle: bool
    """It is `--as-needed`, and satisfied no reference that was made before it."""
    follows: tuple[str, ...]
    """The objects and members that had joined the link by then."""

    def takes_part(self, dialect: Dialect) -> bool:
        return not self.is_idle or dialect("as-needed-before-use") == "kept"
