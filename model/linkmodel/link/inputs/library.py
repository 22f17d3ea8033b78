"""A shared library as an input to a link: the symbols that it exports and those that it needs.

None of its bytes are copied. The linker only notes which names the loader will find there.
"""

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
    """The path by which messages refer to it."""
    needed_name: str
    """What DT_NEEDED would say: its SONAME, or else the name by which it was found."""
    image: Image = field(repr=False)

    @cached_property
    def exports(self) -> dict[str, DynamicSymbol]:
        """Each is listed as `name@VERSION`, and as plain `name` unless its version is hidden."""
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
        """The names for which the library would use a definition that the program exports."""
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
        """Whether the file stores the bytes at this address, so that they are not in `.bss`."""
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
    """One occurrence of a library on the command line."""

    library: Library
    as_needed: bool
    is_unused: bool
    """It is under `--as-needed`, and has satisfied no reference that came before it."""
    follows: tuple[str, ...]
    """The objects and members that had joined the link by then."""

    def takes_part(self, dialect: Dialect) -> bool:
        """Whether the library's definitions are available to the link."""
        return not self.is_unused or dialect("as-needed-before-use") == "kept"
