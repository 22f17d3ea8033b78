"""The result of an audit, and the layout that it recovered.

Addresses are link-time addresses. A thread-local one lies in the template that PT_TLS describes.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.elf.tables import Flags, Numbers, unsigned
from linkmodel.link.columns import InputColumns
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.results import AuditResult

_EMPTY = np.zeros(0, np.int64)
_OFFSET_BITS = 36


class FrameColumns(NamedTuple):
    """The FDEs of live code that were found and are right. The output may have other FDEs too."""

    address: Numbers = _EMPTY
    function: Numbers = _EMPTY
    section: Numbers = _EMPTY
    """The number of the input's `.eh_frame`."""
    offset: Numbers = _EMPTY
    """The offset of the FDE in that section."""


class Deletions:
    """The runs of input bytes that relaxation deleted, in order of section and offset.

    A run is empty where the linker could have deleted bytes and did not."""

    def __init__(self, section: Numbers, start: Numbers, size: Numbers) -> None:
        self.section, self.start, self.size = section, start, size

    @cached_property
    def _keys(self) -> Numbers:
        return self.section << _OFFSET_BITS | self.start

    @cached_property
    def _totals(self) -> Numbers:
        return np.concatenate(([0], self.size.cumsum()))

    def before(self, sections: Numbers, offsets: Numbers) -> Numbers:
        """How many bytes of each section were deleted before the offset."""
        origins = sections << _OFFSET_BITS
        offsets = offsets.clip(0, (1 << _OFFSET_BITS) - 1)
        first, past = self._keys.searchsorted(origins), self._keys.searchsorted(origins | offsets)
        beyond = np.maximum(self.start[past - 1] + self.size[past - 1] - offsets, 0)
        whole_runs: Numbers = self._totals[past] - self._totals[first]
        return whole_runs - np.where(past > first, beyond, 0)


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the linker put each input. Whatever could not be placed with certainty is left out."""

    inputs: InputColumns = field(default_factory=lambda: InputColumns(()))
    """The plan's inputs. Their section numbers are the indexes of `is_placed` and `starts`."""
    is_placed: Flags = field(default_factory=lambda: np.zeros(0, bool))
    """True only for live sections that are loaded whole, so not for merged ones or `.eh_frame`."""
    starts: Numbers = field(default_factory=lambda: _EMPTY)
    """The address of each section that is placed. For any other it means nothing."""
    deletions: Deletions = field(default_factory=lambda: Deletions(_EMPTY, _EMPTY, _EMPTY))
    symbols: Mapping[ResolvedSymbol, int] = field(default_factory=dict)
    """The addresses of the symbols that are in no such section: COMMON symbols, copied variables,
    canonical PLT entries, linker-defined symbols, and global symbols in merged sections."""
    frames: FrameColumns = field(default_factory=FrameColumns)
    guessed_fdes: Numbers = field(default_factory=lambda: _EMPTY)
    """The addresses of the live FDEs whose code could not be told from an identical section's."""
    slots: Mapping[int, str] = field(default_factory=dict)
    """The GOT slots that relocated code reads directly, each with its symbol's name."""
    plt_slots: Mapping[int, str] = field(default_factory=dict)
    """The GOT slots that PLT entries jump through, each with its symbol's name."""
    stub_slot: Callable[[int], int | None] = lambda address: None
    """Returns the slot that the PLT entry at an address jumps through, or None if there is none."""

    def addresses(self, sections: Numbers, offsets: Numbers) -> Numbers:
        """The output addresses of these offsets in these input sections, which must be placed."""
        found = self.starts[sections] + offsets
        if len(self.deletions.section):
            found -= self.deletions.before(sections, offsets)
        return found

    @cached_property
    def extents(self) -> tuple[Numbers, NDArray[np.uint64], NDArray[np.uint64]]:
        """The numbers of the placed sections, and where they start and end."""
        placed = self.is_placed.nonzero()[0]
        ends = self.addresses(placed, self.inputs.sections.size[placed])
        return placed, self.starts[placed].view(np.uint64), ends.view(np.uint64)

    def address(self, section: Section, offset: int = 0) -> int | None:
        number = self.inputs.number_of.get(section)
        if number is None or not self.is_placed[number]:
            return None
        if section.may_shrink and len(self.deletions.section):
            inside = np.array([min(max(offset, 0), section.size)])
            offset -= int(self.deletions.before(np.array([number]), inside)[0])
        return unsigned(self.starts[number]) + offset

    def address_of(self, target: ResolvedSymbol) -> int | None:
        """The address of the symbol's definition. For an IFUNC, that is its resolver."""
        definition = target.definition
        if definition.kind is Kind.ABSOLUTE:
            return definition.value
        address = self.address(definition.section, definition.value) if definition.section else None
        return self.symbols.get(target) if address is None else address

    def size(self, section: Section) -> int:
        """The section's size in the output, after any relaxation."""
        start, end = self.address(section), self.address(section, section.size)
        return section.size if start is None or end is None else end - start

    def may_have_shrunk(self, section: Section) -> bool:
        return self.inputs.number_of.get(section, -1) in self.deletions.section

    def placed_sections(self) -> Iterator[tuple[Section, int]]:
        """Yield each placed section with its address, in link order."""
        for number in np.flatnonzero(self.is_placed).tolist():
            yield self.inputs.all_sections[number], unsigned(self.starts[number])


class Site(NamedTuple):
    """One relocation, as the linker applied it."""

    relocation: Relocation
    type: str
    """The ABI's name for the relocation type."""
    symbol: str
    place: int
    field: int
    """The value of the field in the output."""
    operand: int | None
    """The S, L or G + GOT that the field implies. None if the linker rewrote the instruction."""
    instruction: str | None
    """The disassembled instruction in the output. None for data."""
    chain: tuple[str, ...]
    """The thunks, PLT entries and GOT slots on the way from the site, and last what it reaches."""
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
    """Returns None if the loaded bytes show that a name resolves as planned, or else why not."""
    confirms_member: Callable[[str, bool], str | None] = _not_audited
    """Likewise, whether the member `libx.a(member.o)` was extracted (True) or was not (False)."""
    sites: Callable[[Section], tuple[Site, ...]] = lambda section: ()
    """The relocations of a live section, in order of offset. Empty if it was not placed."""
