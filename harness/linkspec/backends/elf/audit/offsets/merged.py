"""Checks references into mergeable sections. Such a reference may lead to any copy of its entry."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import entry_ends
from linkmodel.formats.elf.tables import Flags, Numbers
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.audit.offsets.finder import Finder
from linkspec.backends.elf.audit.offsets.sites import for_each

OUTSIDE_ENTRIES = "they point outside the entries of a merged section"

_MOST_GATHERED = 1 << 20


class Entries:
    """What each reference refers to: the bytes from its offset to the end of that entry."""

    def __init__(self, finder: Finder, sections: Numbers, offsets: Numbers) -> None:
        self._hosts = finder.hosts
        homes: list[Section] = []

        def enlist(number: int) -> int:
            homes.append(finder.plain(finder.inputs.all_sections[number]))
            return len(homes) - 1

        home = for_each(sections, enlist)
        bounds = np.cumsum([0, *(section.size for section in homes)])
        self._data = b"".join(section.data for section in homes)
        self._starts = bounds[home] + offsets
        flags = b"".join(map(_entry_ends, homes)) + b"\1"
        ends = np.frombuffer(flags, bool).nonzero()[0] + 1
        sizes = ends.take(ends.searchsorted(self._starts, "right"), mode="clip") - self._starts
        room = bounds[home + 1] - self._starts
        self.sizes = np.where((offsets >= 0) & (self._starts >= 0) & (sizes <= room), sizes, 0)
        """The size of each. It is zero or less for a reference that points outside the entries."""
        self._flags, self._offsets = flags, offsets

    def alignments(self, section_aligns: Numbers) -> Numbers:
        """The alignment that each must keep. Only a reference to the start of an entry has any."""
        follows_end = np.frombuffer(self._flags, bool).take(self._starts - 1, mode="clip")
        is_start = follows_end | (self._offsets == 0)
        return np.where(is_start, np.gcd(self._offsets, section_aligns), 1)

    def entry(self, index: int) -> bytes:
        return self._data[self._starts[index] : self._starts[index] + self.sizes[index]]

    def are_at(self, indices: Numbers, hosts: Numbers, offsets: Numbers) -> Flags:
        """Whether the output has each of these entries at that offset of that host."""
        sizes = self.sizes[indices]
        found: Flags = (offsets >= 0) & (offsets <= self._hosts.stored[hosts] - sizes) & (sizes > 0)
        starts = self._hosts.origin[hosts] + offsets
        own = self._starts[indices]
        return found & equal_runs(self._data, own, self._hosts.data, starts, sizes * found)


def _entry_ends(section: Section) -> bytes:
    try:
        return entry_ends(section)
    except FormatError:  # The last string has no terminator, so it is no entry.
        terminated = replace(section, contents=section.data + bytes(section.entsize))
        return entry_ends(terminated)[: section.size]


def equal_runs(
    left: bytes | bytearray, at_left: Numbers, right: bytes, at_right: Numbers, sizes: Numbers
) -> Flags:
    """Whether each pair of runs has the same bytes. A run that is not empty must lie in its data.

    A run is covered by its first w bytes and its last w, where w is the largest power of two that
    it holds. So all runs with one w are compared at once, whatever their sizes."""
    are_equal = np.ones(len(sizes), bool)
    bit_lengths = np.frexp(sizes)[1]
    for bits in (np.bincount(bit_lengths)[1:].nonzero()[0] + 1).tolist():
        width, alike = 1 << (bits - 1), (bit_lengths == bits).nonzero()[0]
        step = _MOST_GATHERED // width + 1
        for first in range(0, len(alike), step):
            runs = alike[first : first + step]
            rest = sizes[runs] - width
            own = _ends(left, at_left[runs], rest, width)
            other = _ends(right, at_right[runs], rest, width)
            if own.tobytes() != other.tobytes():
                differing = (own != other).nonzero()[0] // width
                are_equal[runs[differing % len(runs)]] = False
    return are_equal


def _ends(data: bytes | bytearray, starts: Numbers, rest: Numbers, width: int) -> NDArray[np.uint8]:
    at_every_byte: NDArray[np.void] = np.ndarray(len(data) - width + 1, f"V{width}", data, 0, (1,))
    return np.frombuffer(at_every_byte[np.concatenate((starts, starts + rest))].data, np.uint8)
