"""The parts of sections that a linker keeps or drops one by one, as columns for a whole link.

These are the records of `.eh_frame` and the entries of mergeable sections. Sections and sites are
identified by their numbers in `InputColumns`.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET, frame_bounds
from linkmodel.formats.elf.mergeable import entry_ends
from linkmodel.formats.elf.tables import Flags, Numbers
from linkmodel.link.columns import NONE, InputColumns, numbers, spans


class FrameColumns(NamedTuple):
    """CIEs and FDEs, in order of section and offset. Zero terminators are left out."""

    section: Numbers
    offset: Numbers
    size: Numbers
    """It includes the length field."""
    cie: Numbers
    """For an FDE, the number of its CIE's record. NONE for a CIE."""
    function: Numbers
    """For an FDE, the relocation of its function's address, if it has one. Otherwise NONE."""
    code: Numbers
    """The section of that relocation's symbol in its own object, before resolution. Or NONE."""
    sites: Numbers
    """The relocations that lie in a record, in order of record and offset."""
    first_site: Numbers
    """Record n has `sites` from [n] up to [n + 1], so there is one more entry at the end."""

    def sites_of(self, records: Numbers) -> Numbers:
        return self.sites[spans(self.first_site[records], self.first_site[records + 1])]


def frame_columns(inputs: InputColumns, among: Flags) -> FrameColumns:
    """Splits the `.eh_frame` sections among these. Raises FormatError if one is damaged."""
    hosts = (inputs.is_eh_frame & among).nonzero()[0]
    bounds = list(map(frame_bounds, inputs.listed(hosts)))
    section = hosts.repeat(list(map(len, bounds)))
    rows = numbers(chain.from_iterable(chain.from_iterable(bounds))).reshape(-1, 3)
    offset, size, cie_offset = rows.T.copy()
    start = position(section, offset)
    cie = np.where(cie_offset == offset, NONE, start.searchsorted(position(section, cie_offset)))

    # Sort the relocations by position, so that each record's are one run.
    sites = inputs.sites_of(hosts)
    place = position(inputs.sites.section[sites], inputs.sites.offset[sites])
    order = place.argsort(kind="stable")  # The terms of a sum share an offset, and stay in order.
    sites, place = sites[order], place[order]
    first, stop = place.searchsorted(start), place.searchsorted(start + size)
    first_site = np.concatenate(([0], (stop - first).cumsum()))

    # An FDE's first relocation gives its function, if it is at the field for that address.
    function, code = np.full((2, len(start)), NONE)
    fdes = ((cie != NONE) & (first < stop)).nonzero()[0]
    fdes = fdes[place[first[fdes]] == start[fdes] + PC_BEGIN_OFFSET]
    function[fdes] = own = sites[first[fdes]]
    code[fdes] = inputs.symbols.section[inputs.sites.symbol[own]]
    inside = sites[spans(first, stop)]
    return FrameColumns(section, offset, size, cie, function, code, inside, first_site)


_OFFSET_BITS = 36
"""Enough for any section that can be read into memory."""


def position(section: Numbers, offset: Numbers) -> Numbers:
    """One number that sorts places by section and then by offset."""
    bounded = np.minimum(offset.view(np.uint64), (1 << _OFFSET_BITS) - 1).view(np.int64)
    return section << _OFFSET_BITS | bounded


class EntryColumns(NamedTuple):
    """Strings and constants, in order of section and offset. A string includes its terminator."""

    section: Numbers
    offset: Numbers
    size: Numbers
    start: Numbers
    """Where its bytes are in `data`."""
    data: bytes
    """The contents of all the sections, end to end."""

    def contents(self) -> list[bytes]:
        ends = (self.start + self.size).tolist()
        return [self.data[at:end] for at, end in zip(self.start.tolist(), ends, strict=True)]

    def at(self, section: Numbers, offset: Numbers) -> Numbers:
        """For each place, the number of the entry that holds it, or NONE."""
        if not len(self.section):
            return np.full(len(section), NONE)
        starts, places = position(self.section, self.offset), position(section, offset)
        entry = starts.searchsorted(places, "right") - 1
        return np.where(places - starts[entry] < self.size[entry], entry, NONE)


def entry_columns(inputs: InputColumns, among: Flags) -> EntryColumns:
    """Splits the mergeable sections among these. Raises FormatError if a string is unterminated."""
    hosts = (inputs.is_mergeable & among).nonzero()[0]
    sections = inputs.listed(hosts)
    end = np.frombuffer(b"".join(map(entry_ends, sections)), bool).nonzero()[0] + 1
    start = np.concatenate(([0], end))[:-1]
    sizes = inputs.sections.size[hosts]
    host_ends = sizes.cumsum()
    host = host_ends.searchsorted(end)
    data = b"".join([section.data for section in sections])
    return EntryColumns(hosts[host], start - (host_ends - sizes)[host], end - start, start, data)
