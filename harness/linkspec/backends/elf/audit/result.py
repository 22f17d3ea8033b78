"""What an audit found, and the layout that it recovered on the way.

Addresses are link-time addresses. A thread-local one lies in the template that PT_TLS describes.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.results import AuditResult


class Frame(NamedTuple):
    """An FDE of the output."""

    function: int
    address: int


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the linker put things. What is missing here could not be placed."""

    sections: Mapping[Section, int] = field(default_factory=dict)
    """Live sections that are loaded in one piece, so neither merged ones nor `.eh_frame`."""
    symbols: Mapping[ResolvedSymbol, int] = field(default_factory=dict)
    """What lies in no such section: COMMON, copied variables, canonical PLT entries, linker-made
    names, and global names of merged entries."""
    frames: Mapping[Frame, Piece] = field(default_factory=dict)
    """The FDEs of live code that were found and are right. The linker may have more."""
    slots: Mapping[int, str] = field(default_factory=dict)
    """The GOT words that relocated code reads directly, each with its symbol's name."""
    plt_slots: Mapping[int, str] = field(default_factory=dict)
    """The GOT words that PLT entries jump through, likewise."""

    stub_slot: Callable[[int], int | None] = lambda address: None
    """The word that the PLT entry at an address jumps through. None if there is no such entry."""
    moved: Mapping[Section, Callable[[int], int]] = field(default_factory=dict)
    """For the sections that may have shrunk: from offsets in the input to those in the output."""

    def address(self, section: Section, offset: int = 0) -> int | None:
        if section not in self.sections:
            return None
        moved = self.moved.get(section)
        return self.sections[section] + (moved(offset) if moved else offset)

    def address_of(self, target: ResolvedSymbol) -> int | None:
        """Of the definition itself: for an IFUNC that is its resolver."""
        definition = target.definition
        if definition.kind is Kind.ABSOLUTE:
            return definition.value
        if definition.section in self.sections and definition.section:
            return self.address(definition.section, definition.value)
        return self.symbols.get(target)


class Site(NamedTuple):
    """One relocation, as the linker applied it."""

    relocation: Relocation
    type: str
    """The ABI's name."""
    symbol: str
    place: int
    field: int
    """What the output holds there."""
    operand: int | None
    """The S, L or G + GOT that the field implies. None if the linker rewrote the instruction."""
    instruction: str | None
    """As it stands in the output. None for data."""
    chain: tuple[str, ...]
    """The steps from the site to what it denotes at run time, which is the last."""
    span: tuple[int, int]
    """The addresses of the instructions that a linker may rewrite, or else of the field."""


def _not_audited(*_: object) -> str:
    return "the output's layout could not be recovered"


@dataclass(eq=False)
class Audit(AuditResult):
    layout: Layout = field(default_factory=Layout)

    address_of: Callable[[str], int | None] = lambda name: None
    """The address of a name's winning definition, or else of a local symbol of that name."""
    confirms_resolution: Callable[[str], str | None] = _not_audited
    """None if the loaded bytes establish that a name resolves as planned. Otherwise, why not."""
    confirms_member: Callable[[str, bool], str | None] = _not_audited
    """Likewise, that the member `libx.a(member.o)` was taken (True) or was not (False)."""
    sites: Callable[[Section], tuple[Site, ...]] = lambda section: ()
    """The relocations of a live section, in order of offset. Empty if it was not placed."""
