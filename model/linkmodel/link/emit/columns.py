"""Places in bulk. A large link has too many relocations and symbols to make a `Place` for each.

A column is an array with one number for each relocation or symbol, as in `link/columns.py`. This
module has the column form of each type in `places.py`, and converts between the two forms. It adds
no rule of linking.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import Flags, Numbers, wrapped
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import InputColumns, numbers
from linkmodel.link.emit.places import ZERO, Anchor, Distance, OutputSection, Placement, Value

_OFFSET_BITS = 36
"""Enough bits for any offset in a section that has contents."""
_MARGIN = bytes(16)
"""Padding around each section in a joined buffer. It is longer than any field."""


class Places(NamedTuple):
    anchor: Numbers
    """Each anchor's number in `Anchors`."""
    offset: Numbers

    @classmethod
    def joined(cls, *parts: "Places") -> "Places":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def keys(self) -> Numbers:
        """One number for each place in a section's contents, to sort or compare them by."""
        return (self.anchor << _OFFSET_BITS) + self.offset

    def take(self, which: Numbers | Flags) -> "Places":
        return Places(self.anchor[which], self.offset[which])

    def plus(self, distance: Numbers | int) -> "Places":
        return Places(self.anchor, self.offset + distance)


class Anchors:
    """Gives each anchor a number, so that a column can refer to it. `ZERO` is number 0.

    A `Distance` is numbered too, as if it were an anchor whose address is the distance."""

    def __init__(self) -> None:
        self._numbers: dict[Anchor | Distance, int] = {ZERO: 0}
        self.listed: list[Anchor | Distance] = [ZERO]

    def number(self, anchor: Anchor | Distance) -> int:
        if anchor not in self._numbers:
            self._numbers[anchor] = len(self.listed)
            self.listed.append(anchor)
        return self._numbers[anchor]

    def section(self, number: int) -> OutputSection:
        section = self.listed[number]
        assert isinstance(section, OutputSection)
        return section

    def column(self, values: Sequence[Value]) -> Places:
        """Converts places and distances to columns."""
        pairs = [(value, 0) if isinstance(value, Distance) else value for value in values]
        anchors = numbers(self.number(anchor) for anchor, _ in pairs)
        return Places(anchors, wrapped(offset for _, offset in pairs))

    def values(self, places: Places) -> Numbers:
        """`Place.value` for each, once the layout is done."""
        addresses = wrapped(a.value if isinstance(a, Distance) else a.address for a in self.listed)
        return addresses[places.anchor] + places.offset

    def section_indices(self, anchors: Numbers) -> Numbers:
        """`Anchor.number` for each, once the sections are numbered."""
        return numbers(0 if isinstance(a, Distance) else a.number for a in self.listed)[anchors]

    @contextmanager
    def contents(self, places: Places) -> Iterator[tuple[bytearray, Numbers]]:
        """Joins the sections of these places into one buffer, and yields it with each place's
        offset in it. Changes are copied back afterwards.

        One buffer is needed because under a script there is a section for each input."""
        used = np.bincount(places.anchor).nonzero()[0]
        parts = [self.section(number).data for number in used.tolist()]
        firsts = list(accumulate((len(p) + len(_MARGIN) for p in parts), initial=len(_MARGIN)))
        start, size = np.zeros((2, len(self.listed)), np.int64)
        start[used], size[used] = firsts[:-1], list(map(len, parts))
        if (places.offset > size[places.anchor]).any():
            raise FormatError("a relocation lies in padding that has been deleted")
        buffer = bytearray(_MARGIN).join((b"", *parts, b""))
        yield buffer, start[places.anchor] + places.offset
        view = memoryview(buffer)
        for part, first in zip(parts, firsts, strict=False):
            memoryview(part)[:] = view[first : first + len(part)]


class Placements:
    """Where every input section lies in the output, by its number in the plan's `inputs`.

    Each column has one more entry at the end, which the section number NONE (-1) selects. That
    entry is at address zero, so the value of an absolute symbol comes out unchanged."""

    def __init__(
        self, inputs: InputColumns, placements: Mapping[Section, Placement], anchors: Anchors
    ) -> None:
        placed = numbers(map(inputs.number_of.__getitem__, placements))
        self._anchor, self._offset = np.zeros((2, len(inputs.all_sections) + 1), np.int64)
        self._anchor[placed] = [anchors.number(each.anchor) for each in placements.values()]
        self._offset[placed] = wrapped(each.offsets[0] for each in placements.values())
        self.is_dropped: Flags = self._anchor == 0
        self.is_dropped[-1] = False

        scattered = sorted(
            (inputs.number_of[section], placement)
            for section, placement in placements.items()
            if len(placement.starts) > 1
        )
        hosts = numbers(number for number, _ in scattered)
        self.is_scattered: Flags = np.zeros(len(self._anchor), bool)
        self.is_scattered[hosts] = True
        starts = numbers(chain.from_iterable(each.starts for _, each in scattered))
        offsets = numbers(chain.from_iterable(each.offsets for _, each in scattered))
        counts = numbers(len(each.starts) for _, each in scattered)
        # For the sections that were split: a sort key for the start of each piece, and how far that
        # piece has moved.
        self._pieces = (hosts.repeat(counts) << _OFFSET_BITS) + starts
        self._moves = offsets - starts

    def locate(self, sections: Numbers, offsets: Numbers) -> Places:
        """`Placement.locate` for each offset in its section."""
        moves = self._offset[sections]
        scattered = self.is_scattered[sections].nonzero()[0]
        if len(scattered):
            within = np.minimum(np.maximum(offsets[scattered], 0), (1 << _OFFSET_BITS) - 1)
            keys = (sections[scattered] << _OFFSET_BITS) + within
            moves[scattered] = self._moves[self._pieces.searchsorted(keys, "right") - 1]
        return Places(self._anchor[sections], offsets + moves)


def by_label(labels: Numbers) -> Iterator[tuple[int, Numbers]]:
    """Groups positions by label. Yields each label, in ascending order, with the positions that
    have it. Labels must be small numbers."""
    counts = np.bincount(labels)
    order = labels.astype(np.min_scalar_type(len(counts))).argsort(kind="stable")
    present, start = counts.nonzero()[0], 0
    for label, count in zip(present.tolist(), counts[present].tolist(), strict=True):
        yield label, order[start : start + count]
        start += count


def distinct(*columns: Numbers) -> tuple[Numbers, Numbers]:
    """Finds the distinct rows of these columns. Returns the position at which each first occurs,
    and for every position the number of its distinct row."""
    order = np.lexsort(columns)
    is_first = np.zeros(len(order), bool)
    is_first[:1] = True
    for column in columns:
        ordered = column[order]
        is_first[1:] |= ordered[1:] != ordered[:-1]
    which = np.empty_like(order)
    which[order] = is_first.cumsum() - 1
    return order[is_first], which
