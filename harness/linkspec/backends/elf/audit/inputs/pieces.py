"""Pieces and their references, and how a piece is cut from a section's bytes.

A piece is what a linker moves as a whole: a section, a COMMON variable, a merged string or an
unwind record. Its *pattern* is its bytes, with holes wherever a linker may write or delete.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, reduce
from itertools import count
from operator import and_, attrgetter, or_

from linkmodel.arch.code import Window, cpu_of
from linkmodel.arch.shrinking import Slack, shrinking_of
from linkmodel.arch.table import Arch, RelocationType
from linkmodel.formats.elf.abi import PF, SHF, STT
from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET, is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.inputs.shapes import RelaxableSection
from linkspec.recover.pattern import ZEROS, Pattern, Span

GOT_SYMBOL = "_GLOBAL_OFFSET_TABLE_"

# Looking up a member of an enum is slow, and these are needed often.
_IFUNC, _TLS = STT.GNU_IFUNC.value, SHF.TLS.value
_OFFSET = attrgetter("offset")

_CONSTANT_AFTER_RELOCATION = (".data.rel.ro", ".ctors", ".dtors", ".init_array", ".fini_array")

Field = tuple[Relocation, Window | None]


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
    """For part of a section, this is the section's name."""
    size: int = 0
    """Its size in the input."""
    align: int = 1
    flags: int = 0
    pattern: Pattern = field(default=ZEROS, repr=False)
    section: Section | None = field(default=None, repr=False)
    offset: int = 0
    """Its offset in `section`."""
    references: list["Reference"] = field(default_factory=list, repr=False)
    relaxable: RelaxableSection | None = field(default=None, repr=False)
    """Its slacks, if a linker may delete bytes from it."""
    unit: int | None = None
    """Its unit, if the bulk check has fixed its place."""
    is_thread_local: bool = field(init=False)
    is_shareable: bool = field(init=False)
    """Whether it may overlap a read-only piece that has the same bytes."""

    def __post_init__(self) -> None:
        self.is_thread_local = self.flags & _TLS != 0
        self.is_shareable = self.role in _SHAREABLE

    @property
    def is_blank(self) -> bool:
        """Whether it is all zeros and has no relocations, so only references to it can place it."""
        return not self.pattern.weight and not self.references

    @property
    def least_size(self) -> int:
        return self.relaxable.shortest.size if self.relaxable else self.size

    def __str__(self) -> str:
        return self.at(0) if self.offset else self.name

    def at(self, offset: int) -> str:
        return f"{self.name}{self.offset + offset:+#x}"


class FixedSection(Piece):
    """A section that the bulk check has fixed. It has references only for its open sites."""

    __slots__ = ("_cutter",)

    def __init__(self, section: Section, cutter: "Cutter") -> None:
        super().__init__(Role.SECTION, str(section), section.size, section.align, section.flags)
        self.section, self._cutter = section, cutter
        del self.pattern

    def __getattr__(self, name: str) -> Pattern:
        """Make the pattern on first use, since few fixed sections need one."""
        if name != "pattern" or self.section is None:
            raise AttributeError(name)
        self.pattern = self._cutter.whole(self.section)[0].pattern
        return self.pattern

    @property
    def is_blank(self) -> bool:
        return not (self.section and self.section.relocations) and not self.pattern.weight


def permissions_of(name: str, flags: int) -> int:
    """The segment permissions that a section with this name and these flags needs."""
    is_written = flags & SHF.WRITE and not name.startswith(_CONSTANT_AFTER_RELOCATION)
    return (PF.X if flags & SHF.EXECINSTR else PF.R) | (PF.W if is_written else 0)


@dataclass(eq=False, slots=True)
class Reference:
    """One relocation of a piece."""

    piece: Piece
    relocation: Relocation
    type: RelocationType
    target: ResolvedSymbol
    offset: int
    """The offset of the field in `piece`."""
    window: Window | None
    is_call: bool
    """Whether the site only branches to the target, rather than taking its address."""
    goal: Piece | None
    """The piece that holds the target, if this module has one."""
    distance: int
    """The offset of the target in the goal."""

    @property
    def span(self) -> Span:
        """The offsets in `piece` of the window, or of the field if there is no window."""
        return self.window[:2] if self.window else (self.offset, self.offset + self.type.size)

    @property
    def is_to_ifunc(self) -> bool:
        return self.target.definition.type == _IFUNC

    def __str__(self) -> str:
        return self.piece.at(self.offset)


@cache
def _blanks(arch: Arch) -> dict[int, bytearray]:
    """An all-zero mask for each relocation type whose field is whole bytes."""
    rows = arch.relocations.items()
    return {kind: bytearray(row.size) for kind, row in rows if not row.immediate}


@cache
def _kept_bits(arch: Arch) -> dict[int, bytes]:
    """For each type whose field is part of an instruction, a mask of the other bits."""
    rows = arch.relocations.items()
    return {kind: bytes(~bits & 0xFF for bits in row.mask) for kind, row in rows if row.immediate}


def pattern_of(
    arch: Arch,
    data: bytes,
    relocations: Sequence[Relocation],
    holes: Iterable[Span],
    start: int = 0,
) -> Pattern:
    """Make a pattern of `data`, with holes at the relocated fields and at `holes`.

    `data` begins at offset `start` of the section to which the relocations apply."""
    mask, blanks, is_ragged = bytearray(b"\xff") * len(data), _blanks(arch), False
    for first, end in holes:
        mask[first:end] = bytes(end - first)
    for relocation in relocations:
        first, blank = relocation.offset - start, blanks.get(relocation.type)
        if blank is not None:
            mask[first : first + len(blank)] = blank
            continue
        is_ragged, kept = True, _kept_bits(arch)[relocation.type]
        own = slice(first, first + len(kept))
        mask[own] = map(and_, mask[own], kept)
    return Pattern(data, bytes(mask[: len(data)]), is_ragged)


def cut(
    arch: Arch, section: Section, span: Span, relocations: Sequence[Relocation], holes: list[Span]
) -> Piece:
    start, end = span
    role, flags = Role.SECTION, section.flags
    align = min(section.align, start & -start or section.align)
    if is_eh_frame(section):
        role, align, flags = Role.FRAME, 1, 0
        holes = [*holes, (0, PC_BEGIN_OFFSET)]  # The length and the CIE pointer may change.
    pattern = pattern_of(arch, section.data[start:end], relocations, holes, start)
    return Piece(role, str(section), end - start, align, flags, pattern, section, start)


class Cutter:
    """Makes pieces of whole sections, with holes for their fields, windows and slacks."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.cpu = plan, cpu_of(plan.arch)
        self._shrinking = shrinking_of(plan.arch)
        self._windowed = plan.arch.relocations if self.cpu.windowed is None else self.cpu.windowed
        self._flags = reduce(or_, (file.header.flags for file in plan.objects), 0)

    def whole(self, section: Section) -> tuple[Piece, Iterator[Field]]:
        """Return the piece without references, and the fields from which to make those."""
        relocations = sorted(section.relocations, key=_OFFSET)  # Stable, for the terms of a sum.
        windows = {
            n: window
            for n, relocation in enumerate(relocations)
            if relocation.type in self._windowed
            if (window := self.window(section, relocations, n))
        }
        fields: Iterator[Field] = zip(relocations, map(windows.get, count()), strict=False)
        slacks = self._slacks(section, relocations)
        holes = [(window.start, window.end) for window in windows.values()]
        holes += [(slack.start, slack.end) for slack in slacks]
        holes += [each.test for each in self.plan.split_stacks.get(section, ()) if each.test]
        if self.plan.command.requests and self.plan.command.requested("z:rewrite-endbr"):
            from linkspec.backends.elf.audit.inputs.removable_pads import removable_pads

            holes += removable_pads(self.plan).get(section, ())
        piece = cut(self.plan.arch, section, (0, section.size), relocations, holes)
        if self._shrinking:
            markers, unit = self.plan.arch.encoding.deletion_marks, self._shrinking.unit
            fields = (field for field in fields if field[0].type not in markers)
            piece.relaxable = RelaxableSection(piece.pattern, slacks, unit) if slacks else None
        return piece, fields

    def window(
        self, section: Section, relocations: Sequence[Relocation], index: int
    ) -> Window | None:
        window = self.cpu.window(section.data, relocations, index)
        if window is None or window.end > section.size:
            return None
        if window.if_undefined and section in self.plan.live:
            target = self.plan.targets[self.plan.live[section]][relocations[index].symbol]
            may_be_zero = target.weak_reference or not target.preemptible
            return window if target.definition.kind is Kind.UNDEFINED and may_be_zero else None
        return window

    def slacks(self, section: Section) -> list[Slack]:
        return self._slacks(section, sorted(section.relocations, key=_OFFSET))

    def _slacks(self, section: Section, relocations: Sequence[Relocation]) -> list[Slack]:
        if self._shrinking is None:
            return []
        slacks: list[Slack] = []
        for slack in self._shrinking.slacks(section.data, relocations, self._flags):
            if slack.end <= len(section.data) and not (slacks and slack.start < slacks[-1].end):
                slacks.append(slack)
        return slacks
