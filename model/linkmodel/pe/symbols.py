"""The kinds of definition in a PE link, and the result of resolving a symbol."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from linkmodel.pe.coff import CoffFile, Section, Symbol
from linkmodel.pe.library import Import


class Kind(Enum):
    SECTION = "in a section"
    COMMON = "COMMON"
    ABSOLUTE = "absolute"
    SLOT = "a slot of the import address table"
    THUNK = "a jump through a slot of the import address table"
    POINTER = "a pointer that the linker makes, as the name is not imported after all"
    IMAGE_BASE = "the start of the image"
    DROPPED = "in a COMDAT section that lost"
    UNDEFINED = "undefined"


class Definition(NamedTuple):
    kind: Kind
    file: str = ""
    """`main.o`, `x.lib(member.o)` or `x.dll`. Empty for what no file defines."""
    name: str = ""
    section: Section | None = None
    value: int = 0
    """The offset in `section`, the absolute value, or the size of a COMMON."""
    imported: Import | None = None

    def __str__(self) -> str:
        return f"{self.name} in {self.file}" if self.file else self.name


@dataclass(frozen=True, eq=False)
class ResolvedSymbol:
    name: str
    definition: Definition
    rule: str
    """Why it won: an id in the rule catalogue."""
    losers: tuple[Definition, ...] = ()

    @property
    def origin(self) -> str:
        """The file that defines it, as a spec's `resolves` would state it."""
        if self.definition.kind is Kind.ABSOLUTE and self.definition.name.startswith(".weak."):
            return "zero"  # This is how compilers express a weak reference.
        return self.definition.file or "linker"


def definition_of(file: CoffFile, symbol: Symbol) -> Definition:
    section = file.section_of(symbol)
    kind = Kind.SECTION if section else Kind.COMMON if symbol.is_common else Kind.ABSOLUTE
    return Definition(kind, file.name, symbol.name, section, symbol.value)
