"""A COFF object: sections, symbols and relocations. Unlike ELF's, its symbols have no size.

COFF has no weak binding and no section groups. It uses auxiliary records, which follow a symbol.
That of a weak external names a fallback symbol, and that of a COMDAT section says how a linker is
to choose among its copies.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from linkmodel.pe.abi import CLASS, SCN, SELECT, SYM
from linkmodel.pe.x86_64 import RelocationType


class Relocation(NamedTuple):
    offset: int
    type: RelocationType
    symbol: int
    addend: int


class Symbol(NamedTuple):
    name: str
    value: int
    """An offset in its section, an absolute value, or the size of a COMMON."""
    section: int
    """Counted from 1, or one of SYM."""
    is_function: bool
    storage: int
    fallback: int | None = None
    """For a weak external: the index of the symbol to use if nothing defines this one."""
    search: int = 0

    @property
    def is_global(self) -> bool:
        return self.storage in (CLASS.EXTERNAL, CLASS.WEAK_EXTERNAL)

    @property
    def is_common(self) -> bool:
        return self.storage == CLASS.EXTERNAL and self.section == SYM.UNDEFINED and self.value > 0

    @property
    def is_defined(self) -> bool:
        return self.section != SYM.UNDEFINED or self.is_common


class Comdat(NamedTuple):
    selection: SELECT
    leader: Symbol | None
    """The symbol that identifies the copies of this section in other objects."""
    parent: int
    """For ASSOCIATIVE: the number of the section with which it is kept or discarded."""


@dataclass(frozen=True, slots=True, eq=False)
class Section:
    file: str
    number: int
    name: str
    flags: int
    size: int
    data: bytes = field(repr=False)
    """Empty for uninitialised data."""
    relocations: tuple[Relocation, ...] = field(repr=False)
    comdat: Comdat | None

    @property
    def align(self) -> int:
        exponent = self.flags >> 20 & 0xF
        return 1 << exponent - 1 if exponent else 1

    @property
    def group(self) -> str:
        """The section of the image that it joins: `.text$b` is a part of `.text`."""
        # Such as gcc's `.pdata.startup`.
        is_unwinding = self.name.startswith((".pdata.", ".xdata."))
        return self.name[: len(".pdata")] if is_unwinding else self.name.partition("$")[0]

    @property
    def is_loaded(self) -> bool:
        is_for_tools = self.name == ".drectve" or self.name.startswith(".debug")
        return not is_for_tools and not self.flags & (SCN.LNK_INFO | SCN.LNK_REMOVE)

    def __str__(self) -> str:
        leader = self.comdat and self.comdat.leader
        is_named = leader is None or leader.name in self.name
        return f"{self.file}:{self.name}" + ("" if is_named or not leader else f"({leader.name})")


@dataclass(frozen=True, slots=True, eq=False)
class CoffFile:
    name: str
    """As messages give it: `main.o`, or `x.lib(member.o)`."""
    sections: tuple[Section, ...] = field(repr=False)
    symbols: dict[int, Symbol] = field(repr=False)
    """By index in the symbol table, where auxiliary records take up indices too."""

    def section_of(self, symbol: Symbol) -> Section | None:
        return self.sections[symbol.section - 1] if symbol.section > 0 else None

    @property
    def globals(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols.values() if symbol.is_global]
