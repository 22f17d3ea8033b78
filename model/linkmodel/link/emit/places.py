"""Symbolic addresses, for the phases that run before the layout.

No section has an address until the layout, but earlier phases must already say where things are. So
they use a `Place`, such as "offset 8 in .got". Once the layout has given .got its address, the
place's `value` is an ordinary number.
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
    """Something to which the layout gives an address: a section, or a symbol such as `_end`."""

    name: str
    address: int = 0
    number: int = 0
    """The section index for symbols that are relative to this anchor. Zero means absolute."""


ZERO = Anchor("zero")


class Place(NamedTuple):
    """An address, as an offset from an anchor."""

    anchor: Anchor
    offset: int = 0

    @property
    def value(self) -> int:
        """The address. It is valid only after the layout."""
        return self.anchor.address + self.offset

    @property
    def is_absolute(self) -> bool:
        """Whether the address stays the same wherever the module is loaded."""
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
    """The difference between two addresses."""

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
    """A section of the output file. It grows as input sections or entries are appended."""

    type: int = SHT.PROGBITS
    flags: int = 0
    entsize: int = 0
    align: int = 1
    size: int = 0
    data: bytearray = field(default_factory=bytearray, repr=False)
    """Empty for SHT_NOBITS."""
    fill: Callable[[int], bytes] = bytes
    """Makes the bytes for a gap of a given size: zeros, or no-op instructions in code."""
    link: "OutputSection | None" = None
    info: "OutputSection | int" = 0
    file_offset: int = 0
    load_address: int = 0
    parts: "list[OutputSection]" = field(default_factory=list, repr=False)
    """Under a script, the input sections and tables in it. Their bytes are copied in at the end."""

    @property
    def is_loaded(self) -> bool:
        return bool(self.flags & SHF.ALLOC)

    @property
    def end(self) -> int:
        return self.address + self.size

    @property
    def mapped_end(self) -> int:
        """Its end in the module's memory. `.tbss` takes no room there, as it is only a template."""
        return self.address if self.flags & SHF.TLS and self.type == SHT.NOBITS else self.end

    def append(self, data: bytes | bytearray, align: int = 1) -> Place:
        return Place(self, self.append_all([data], [align])[0])

    def append_all(
        self, pieces: Iterable[bytes | bytearray], alignments: Sequence[int]
    ) -> list[int]:
        """Appends each piece at its alignment, and returns the offset of each."""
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
        """Appends `size` zeros (rules layout.alignment, layout.no-overlap and layout.bss)."""
        start = align_up(self.size, align)
        if self.type != SHT.NOBITS:
            check_file_size(start + size, self.name)
            self.data += self.fill(start - self.size) + bytes(size)
        self.size = start + size
        self.align = max(self.align, align)
        return Place(self, start)


class Placement(NamedTuple):
    """Where an input section lies in the output.

    Most sections stay in one piece. One is split into several if its strings are merged, or if some
    of its records or padding are deleted."""

    anchor: Anchor
    starts: list[int]
    """Each piece's offset in the input section, ascending from zero."""
    offsets: list[int]
    """Each piece's offset from the anchor."""

    @classmethod
    def whole(cls, place: Place) -> "Placement":
        return cls(place.anchor, [0], [place.offset])

    def locate(self, offset: int) -> Place:
        """Returns the place in the output of this offset in the input section."""
        piece = bisect_right(self.starts, offset, lo=1) - 1
        return Place(self.anchor, self.offsets[piece] + offset - self.starts[piece])

    @property
    def first(self) -> Place:
        return Place(self.anchor, self.offsets[0])
