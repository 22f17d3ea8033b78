"""Addresses in symbolic form, for the phases that run before the layout.

Addresses depend on every section's size, and the sizes of the GOT and the PLT depend on what refers
to what. So the early phases deal in places, each an offset from something that the layout will fix.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.records import align_up
from linkmodel.formats.elf.write import check_file_size


@dataclass(eq=False, slots=True)
class Anchor:
    """Something that the layout gives an address: a section, or a symbol such as `_end`."""

    name: str
    address: int = 0
    number: int = 0
    """The section index of the symbols that are counted from it. With zero they are absolute."""


ZERO = Anchor("zero")


class Place(NamedTuple):
    anchor: Anchor
    offset: int = 0

    @property
    def value(self) -> int:
        return self.anchor.address + self.offset

    @property
    def is_absolute(self) -> bool:
        """It stays where it is when the module is loaded elsewhere."""
        return self.anchor is ZERO

    def plus(self, distance: int) -> "Place":
        return Place(self.anchor, self.offset + distance)

    def read(self, size: int) -> bytes:
        assert isinstance(self.anchor, OutputSection)
        return bytes(self.anchor.data[self.offset : self.offset + size])

    def write(self, data: bytes) -> None:
        assert isinstance(self.anchor, OutputSection)
        self.anchor.data[self.offset : self.offset + len(data)] = data


class Distance(NamedTuple):
    to: Place
    start: Place

    @property
    def value(self) -> int:
        return self.to.value - self.start.value


Value = Place | Distance
"""A number that is known once the layout is done."""


def constant(number: int) -> Place:
    return Place(ZERO, number)


@dataclass(eq=False, slots=True)
class OutputSection(Anchor):
    type: int = SHT.PROGBITS
    flags: int = 0
    entsize: int = 0
    align: int = 1
    size: int = 0
    data: bytearray = field(default_factory=bytearray, repr=False)
    """Empty for SHT_NOBITS."""
    fill: Callable[[int], bytes] = bytes
    """What goes in a gap of some size."""
    link: "OutputSection | None" = None
    info: "OutputSection | int" = 0
    file_offset: int = 0
    load_address: int = 0
    parts: "list[OutputSection]" = field(default_factory=list, repr=False)
    """Under a script: what was laid in it. Their bytes are copied here last of all."""

    @property
    def is_loaded(self) -> bool:
        return bool(self.flags & SHF.ALLOC)

    @property
    def end(self) -> int:
        return self.address + self.size

    @property
    def mapped_end(self) -> int:
        """`.tbss` takes no room in the module, as only the threads' copies exist."""
        return self.address if self.flags & SHF.TLS and self.type == SHT.NOBITS else self.end

    def append(self, data: bytes | bytearray, align: int = 1) -> Place:
        return Place(self, self.append_all([data], [align])[0])

    def append_all(
        self, pieces: Iterable[bytes | bytearray], alignments: Sequence[int]
    ) -> list[int]:
        """Returns the offset of each piece."""
        self.align = max(self.align, *alignments) if alignments else self.align
        offsets = []
        for piece, align in zip(pieces, alignments, strict=True):
            if gap := -self.size % align:
                check_file_size(self.size + gap, self.name)
                self.data += self.fill(gap)
            offsets.append(self.size + gap)
            self.data += piece
            self.size += gap + len(piece)
        return offsets

    def reserve(self, size: int, align: int = 1) -> Place:
        """Room for that many zeros (rules layout.alignment, layout.no-overlap and layout.bss)."""
        start = align_up(self.size, align)
        if self.type != SHT.NOBITS:
            check_file_size(start + size, self.name)
            self.data += self.fill(start - self.size) + bytes(size)
        self.size = start + size
        self.align = max(self.align, align)
        return Place(self, start)


class Placement(NamedTuple):
    """Where an input section went. Most stay in one piece; merging and pruning scatter others."""

    anchor: Anchor
    starts: list[int]
    """Each piece's offset in the input section, ascending from zero."""
    offsets: list[int]
    """Each piece's offset from the anchor."""

    @classmethod
    def whole(cls, place: Place) -> "Placement":
        return cls(place.anchor, [0], [place.offset])

    def locate(self, offset: int) -> Place:
        piece = bisect_right(self.starts, offset, lo=1) - 1
        return Place(self.anchor, self.offsets[piece] + offset - self.starts[piece])

    @property
    def first(self) -> Place:
        return Place(self.anchor, self.offsets[0])
