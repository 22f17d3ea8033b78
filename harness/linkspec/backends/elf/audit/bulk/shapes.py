"""The shapes of the relaxable sections, as columns with a row for each slack.

Fitting such a section at an address gives each of its slacks a length. That is only a guess. The
section's bytes and sites are then checked like any other unit's, at the offsets that follow.
"""

import re
from collections.abc import Iterable
from itertools import chain, islice

import numpy as np

from linkmodel.arch.shrinking import Shrinking
from linkmodel.formats.elf.tables import Flags, Numbers
from linkmodel.link.columns import numbers, owners, spans
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.inputs.shapes import RelaxableSection, Shaper
from linkspec.backends.elf.audit.inputs.units import Units
from linkspec.recover.pattern import Pattern

_FIXED_RUN = re.compile(rb"\xff{4,16}")
_MOST_STARTS = 256


class Shapes:
    def __init__(
        self, units: Units, memory: LoadedImage, shrinking: Shrinking, fixed_bits: np.ndarray
    ) -> None:
        """`fixed_bits` is a mask over `Units.data`, with holes at the fields."""
        self._units, self._memory = units, memory
        self.shaper = Shaper(memory.read, memory.find)
        slacks = {
            unit: own
            for unit, section in enumerate(units.sections)
            if section.may_shrink and (own := units.cutter.slacks(section))
        }
        self.slacks = list(chain.from_iterable(slacks.values()))
        counts = np.zeros(units.count + 2, np.int64)
        counts[numbers(slacks) + 1] = list(map(len, slacks.values()))
        self._first = counts.cumsum()
        self.may_shrink: Flags = counts[1:] > 0
        """Whether each unit has slacks. The extra last element lets NONE be used as an index."""
        self.unit = owners(self._first)
        self.start = units.source[self.unit] + numbers(slack.start for slack in self.slacks)
        self.end = units.source[self.unit] + numbers(slack.end for slack in self.slacks)
        """`start` and `end` are offsets in `Units.data`."""
        self.is_padding = np.fromiter((slack.align for slack in self.slacks), bool)
        self.length = self.end - self.start
        self._lost = np.zeros(len(self.slacks), np.int64)
        """For each slack, how many bytes were deleted before it in its unit."""
        self._fitted: dict[int, int] = {}
        """The address at which each unit has the shape that these columns give."""

        mask = self._without_instructions(fixed_bits)
        self.relaxables: dict[int, RelaxableSection] = {}
        for unit, own in slacks.items():
            data, source = units.sections[unit].data, int(units.source[unit])
            pattern = Pattern(data, mask[source : source + len(data)], is_ragged=True)
            self.relaxables[unit] = RelaxableSection(pattern, own, shrinking.unit)

    def _without_instructions(self, fixed_bits: np.ndarray) -> bytes:
        """Clear the slacks and windows in the mask. All sites of a type get the same window."""
        units, mask = self._units, fixed_bits.copy()
        mask[spans(self.start, self.end)] = 0
        sites = np.arange(len(units.unit))
        sites = sites[units.may_be_rewritten(sites) & self.may_shrink[units.unit]]
        while len(sites):
            is_alike = units.type[sites] == units.type[sites[0]]
            ((relocation, window),) = units.fields(sites[:1])
            if window:
                origins = units.position[sites[is_alike]] - relocation.offset
                mask[spans(origins + window.start, origins + window.end)] = 0
            sites = sites[~is_alike]
        return mask.tobytes()

    def slacks_of(self, units: Numbers) -> Numbers:
        return spans(self._first[units], self._first[units + 1])

    def size_at(self, unit: int, address: int) -> int | None:
        """The unit's size at an address. None unless it fits there with likely lengths of slack."""
        shape = self.shaper.at(self.relaxables[unit], address)
        return shape.size if shape and not shape.oddities else None

    def fit(self, chosen: Numbers, addresses: Numbers) -> Flags:
        """Give these units the shapes that they have at these addresses. Return which fit."""
        fits, changed = np.ones(len(chosen), bool), []
        lengths: list[int] = []
        rows = np.flatnonzero(self.may_shrink[chosen])
        for row, unit, address in np.stack((rows, chosen[rows], addresses[rows]), 1).tolist():
            shape = self.shaper.at(self.relaxables[unit], address)
            if shape is None or shape.oddities:
                fits[row] = False
            elif self._fitted.get(unit) != address:
                self._fitted[unit] = address
                changed.append(unit)
                lengths += shape.lengths
        slacks = self.slacks_of(numbers(changed))
        self.length[slacks] = lengths
        gone = self.end[slacks] - self.start[slacks] - self.length[slacks]
        self._lost[slacks] = gone.cumsum() - gone
        self._lost[slacks] -= self._lost[self._first[self.unit[slacks]]]
        return fits

    def deleted(self, units: Numbers, offsets: Numbers) -> Numbers:
        """How many bytes of each unit were deleted before an offset."""
        found = np.zeros(len(units), np.int64)
        rows = np.flatnonzero(self.may_shrink[units])
        units = units[rows]
        positions = self._units.source[units] + offsets[rows].clip(0, self._units.size[units])
        last = self.start.searchsorted(positions) - 1
        own = np.minimum(positions, self.end[last]) - self.start[last] - self.length[last]
        found[rows] = np.where(last >= self._first[units], self._lost[last] + own.clip(0), 0)
        return found

    def start_of(self, unit: int, offset: int, address: int) -> int:
        """A start that puts the label at `offset` at `address`, or any start if none does."""
        relaxable, first = self.relaxables[unit], address - offset
        spread, pattern = relaxable.spread(offset), relaxable.pattern
        starts: Iterable[int] = (first + gone for gone in spread)
        if len(spread) > 1 and (run := _FIXED_RUN.search(pattern.mask)):
            needle = run.start(), pattern.data[run.start() : run.end()]
            starts = self.shaper.hits(relaxable, needle, first, first + spread[-1])
        align = int(self._units.align[unit])
        for start in islice((start for start in starts if not start % align), _MOST_STARTS):
            shape = self.shaper.at(relaxable, start)
            if shape and not shape.oddities and start + shape.moved(offset) == address:
                return start
        return first

    def shortened(self, slacks: Numbers) -> Numbers:
        return slacks.compress(self.start[slacks] + self.length[slacks] < self.end[slacks])

    def kept_offsets(self, slacks: Numbers) -> Numbers:
        """The offset of each slack from the start of its unit, in the output."""
        offsets: Numbers = self.start[slacks] - self._units.source[self.unit[slacks]]
        return offsets - self._lost[slacks]
