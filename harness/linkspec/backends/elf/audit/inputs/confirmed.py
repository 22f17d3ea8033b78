"""The result of the bulk check, which the solver takes as given.

A unit is *fixed* if the bulk check has confirmed its place and bytes. A site is *settled* if the
solver need not look at it, and *open* if it is in a fixed section but is not settled.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import NONE, Flags, Numbers
from linkspec.backends.elf.audit.inputs.shapes import RelaxableSection, Shaper
from linkspec.backends.elf.audit.inputs.units import Units


class Spans(NamedTuple):
    """The address ranges of the units that are not empty, in order. They may overlap."""

    unit: Numbers
    start: Numbers
    end: Numbers
    reach: Numbers
    """The running maximum of `end`."""

    @classmethod
    def of(cls, units: Numbers, address: Numbers, size: Numbers) -> "Spans":
        units = units[size[units] > 0]
        units = units[address[units].argsort(kind="stable")]
        end = address[units] + size[units]
        return cls(units, address[units], end, np.maximum.accumulate(end))

    def meet(self, starts: Numbers, ends: Numbers) -> Flags:
        """For each of these address ranges, whether it overlaps a unit."""
        return np.less(self.reach.searchsorted(starts, "right"), self.start.searchsorted(ends))

    def within(self, start: int, end: int) -> Iterator[int]:
        """The units that overlap an address range."""
        ends, units = self.end.data, self.unit.data
        near = range(bisect_right(self.reach.data, start), bisect_left(self.start.data, end))
        return (units[n] for n in near if ends[n] > start)


class Shrunk(NamedTuple):
    """What relaxation deleted from the units that may shrink. Each column has a row per slack."""

    shaper: Shaper
    relaxables: Mapping[int, RelaxableSection]
    unit: Numbers
    start: Numbers
    size: Numbers
    """`start` and `size` are those of the deleted bytes. They are valid if the unit is placed."""


class Doubts(NamedTuple):
    """The parts of the bulk check's result that the solver disagrees with."""

    sites: list[int]
    """The open sites that the solver found to be wrong or unreadable."""
    wrong_sites: list[int]
    """The open sites that it found to be wrong."""
    units: list[int]
    """The fixed units that another piece overlaps, or that a site puts at another address."""
    sections: list[Section]
    """The sections for which the solver found no faultless place."""


@dataclass(frozen=True, eq=False)
class Confirmed:
    units: Units
    address: Numbers
    offset: Numbers
    """Each unit's offset in the file."""
    size: Numbers
    fits: Flags
    is_fixed: Flags
    """By unit: its bytes, its place and its settled sites are right."""
    is_guess: Flags
    """By unit: it could have swapped places with a section that looks the same."""
    has_lookalike: Flags
    """By unit: it looks the same as a section that is a guess. It need not be fixed itself."""
    is_settled: Flags
    """By site: it is in a fixed unit, and is either right or equivalent to an open site."""
    open_sites: Numbers
    """The sites of fixed sections that are not settled."""
    unexplained: Numbers
    """The indexes of the dynamic relocations that no settled site accounts for."""
    got: int | None
    """The GOT's address that the settled sites use, on a CPU that keeps it in a register."""
    describing: Callable[[int, int], list[int]]
    """Returns the output FDEs' addresses, given a relocation type and a function's address."""
    targets: Callable[[Numbers], Numbers]
    """Returns S + A, the symbol's address plus the addend, for sites whose goals are fixed."""
    shrunk: Shrunk | None

    @cached_property
    def spans(self) -> Spans:
        return Spans.of(np.flatnonzero(self.is_fixed), self.address, self.size)

    @cached_property
    def sections(self) -> Numbers:
        """The fixed units that are sections."""
        return np.flatnonzero(self.is_fixed[: self.units.first_record])

    @cached_property
    def certain_sections(self) -> Numbers:
        return self.sections[~self.is_guess[self.sections]]

    def certain_fdes(self) -> tuple[Numbers, Numbers, Numbers, Numbers]:
        """The columns of `FrameColumns`, for the fixed FDEs that are not guesses."""
        units = self.units
        fdes = units.fdes[self.is_fixed[units.fdes] & ~self.is_guess[units.fdes]]
        function = self.targets(units.first_site[fdes])
        return self.address[fdes], function, units.section[fdes], units.offset[fdes]

    def certain_deletions(self) -> Numbers:
        """The columns of `Deletions`, for the fixed sections that are not guesses."""
        if self.shrunk is None:
            return np.zeros((3, 0), np.int64)
        _, _, unit, start, size = self.shrunk
        rows = np.stack((self.units.section[unit], start, size))
        return rows.compress(self.is_fixed[unit] & ~self.is_guess[unit], axis=1)

    def fixed_records(self, section: Section) -> list[int]:
        """The fixed units of an `.eh_frame`."""
        is_own = self.units.section == self.units.plan.inputs.number_of[section]
        return list(np.flatnonzero(is_own & self.is_fixed).tolist())

    def likely_place(self, section: Section) -> int | None:
        """Where a section that is not fixed was guessed to be, if its bytes are there."""
        unit = self.units.of_section[self.units.plan.inputs.number_of[section]]
        return int(self.address[unit]) if self.fits[unit] else None

    def sections_of_size(self, size: int) -> Numbers:
        """The fixed sections that have this size in the input."""
        return self.sections.compress(self._section_sizes == min(size, 1 << 62))

    @cached_property
    def _section_sizes(self) -> Numbers:
        return self.units.size[self.sections]

    def unit_of(self, section: Section, offset: int | None = None) -> int | None:
        """The unit of a section, or of its record or entry at an offset. None unless fixed."""
        number = self.units.plan.inputs.number_of.get(section, NONE)
        if offset is None or number == NONE:
            unit = int(self.units.of_section[number])
        else:
            unit = self.units.at(number, offset)
        return unit if unit != NONE and self.is_fixed[unit] else None

    def other_sections(self) -> list[Section]:
        """The live, loaded sections that are not fixed, apart from merged ones and `.eh_frame`."""
        plan, inputs = self.units.plan, self.units.plan.inputs
        is_other = plan.is_live & inputs.is_loaded
        is_split = inputs.is_mergeable | inputs.is_eh_frame
        if plan.script.homes:
            is_split = is_split & ~inputs.among(filter(plan.script.is_noload, plan.live))
        is_other[self.units.section[self.sections]] = False
        return inputs.listed(np.flatnonzero(is_other & ~is_split))

    def other_fdes(self) -> dict[Section, set[int]]:
        """By `.eh_frame`, the offsets of the FDEs of live code that are not fixed."""
        units, plan, frames = self.units, self.units.plan, self.units.plan.frames
        is_other = np.append(plan.is_live, False)[frames.code]
        is_other &= plan.inputs.is_loaded[frames.section]
        is_other[units.records[self.is_fixed[units.first_record : units.first_entry]]] = False
        hosts, offsets = plan.inputs.listed(frames.section[is_other]), frames.offset[is_other]
        found: defaultdict[Section, set[int]] = defaultdict(set)
        for section, offset in zip(hosts, offsets.tolist(), strict=True):
            found[section].add(offset)
        return found

    def settled_to(self, symbols: Flags) -> Numbers:
        """The settled sites of sections that name one of these symbols."""
        stop = self.units.first_site[self.units.first_record]
        return np.flatnonzero(symbols[self.units.symbol[:stop]] & self.is_settled[:stop])

    def lookalikes(self) -> Iterable[Section]:
        """The sections for which `has_lookalike` is true."""
        return map(self.units.sections.__getitem__, np.flatnonzero(self.has_lookalike).tolist())
