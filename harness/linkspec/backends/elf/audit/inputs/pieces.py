"""The units whose places are recovered, and the references between them.

A piece is what a linker moves as one: a section, a COMMON variable, a merged string, an unwind
record. Its pattern is its bytes with holes wherever a linker may write.
"""

from dataclasses import dataclass, field
from enum import Enum

from linkmodel.arch.code import Window
from linkmodel.arch.table import RelocationType
from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.backends.elf.audit.inputs.shapes import RelaxableSection
from linkspec.recover.pattern import ZEROS, Pattern, Span

__all__ = ["Piece", "Reference", "Role", "Span", "Window"]

# Looking up a member of an enum is slow, and these are asked for often.
_IFUNC, _TLS = STT.GNU_IFUNC.value, SHF.TLS.value


class Role(Enum):
    SECTION = "section"
    COMMON = "COMMON variable"
    ENTRY = "merged string or constant"
    FRAME = "unwind record"
    COPY = "copied variable"
    NAME = "linker-made name"
    TABLE = "linker-made table"


_SHAREABLE = (Role.ENTRY, Role.FRAME)


@dataclass(eq=False, slots=True)
class Piece:
    role: Role
    name: str
    """For a piece of a section, the section's."""
    size: int = 0
    """In the input."""
    align: int = 1
    flags: int = 0
    pattern: Pattern = field(default=ZEROS, repr=False)
    section: Section | None = field(default=None, repr=False)
    offset: int = 0
    """In `section`."""
    references: list["Reference"] = field(default_factory=list, repr=False)
    relaxable: RelaxableSection | None = field(default=None, repr=False)
    """Where bytes may be deleted, if anywhere."""
    is_thread_local: bool = field(init=False)
    is_shareable: bool = field(init=False)
    """It may overlap any read-only piece that has the same bytes."""

    def __post_init__(self) -> None:
        self.is_thread_local = self.flags & _TLS != 0
        self.is_shareable = self.role in _SHAREABLE

    @property
    def is_blank(self) -> bool:
        """It has no bytes or relocations to be found by, so only references can place it."""
        return not self.pattern.weight and not self.references

    @property
    def least_size(self) -> int:
        return self.relaxable.shortest.size if self.relaxable else self.size

    def __str__(self) -> str:
        return self.at(0) if self.offset else self.name

    def at(self, offset: int) -> str:
        return f"{self.name}{self.offset + offset:+#x}"


@dataclass(eq=False, slots=True)
class Reference:
    piece: Piece
    relocation: Relocation
    type: RelocationType
    target: ResolvedSymbol
    offset: int
    """Of the field, in `piece`."""
    window: Window | None
    is_call: bool
    """The site branches to the target, and does not take its address."""
    goal: Piece | None
    """The piece that holds the target, if this module has one."""
    distance: int
    """From the goal's start to the symbol."""

    @property
    def is_to_ifunc(self) -> bool:
        return self.target.definition.type == _IFUNC

    def __str__(self) -> str:
        return self.piece.at(self.offset)
