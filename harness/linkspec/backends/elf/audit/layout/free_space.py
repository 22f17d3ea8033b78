"""Searches the gaps between the units that the bulk check has fixed.

A large link has tens of thousands of gaps, and nearly all are padding. A small section may still
lie in one, so the small gaps are concatenated and searched at once.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import merge
from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.abi import PT
from linkmodel.link.columns import spans
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.inputs.confirmed import Spans
from linkspec.recover.pattern import Span

_END_OF_MEMORY = 1 << 65
_SMALL = 4096
_USUAL_HEADER, _HEADER_SIZE = b"\x01\x1b\x03\x3b", 12


def _search_table(memory: LoadedImage) -> Span:
    """The range of `.eh_frame_hdr`. It is not searched, as any table of offsets would fit in it."""
    segment = memory.image.segment(PT.GNU_EH_FRAME)
    header = memory.read(segment.vaddr, _HEADER_SIZE) if segment else b""
    if segment is None or not header.startswith(_USUAL_HEADER):
        return 0, 0
    size = _HEADER_SIZE + 8 * int.from_bytes(header[8:], "little")
    return segment.vaddr, segment.vaddr + min(size, segment.memsz)


class _Gaps(NamedTuple):
    large: list[Span]
    """The large gaps, and those that are not stored in the file."""
    small: list[Span]
    ends: list[int]
    """The offset in `contents` at which each small gap ends."""
    contents: bytes

    def holding(self, text: bytes, start: int, end: int) -> Iterator[Span]:
        """The small gaps between these addresses that may contain `text`."""
        first = max(bisect_left(self.small, (start, 0)) - 1, 0)
        stop = bisect_left(self.small, (end, 0))
        while first < stop:
            origin = self.ends[first - 1] if first else 0
            found = self.contents.find(text, origin, self.ends[stop - 1])
            if found < 0:
                return
            first = bisect_right(self.ends, found) + 1
            yield self.small[first - 1]


class FreeSpace:
    def __init__(self, fixed: Spans, memory: LoadedImage) -> None:
        self._memory = memory
        first, end = _search_table(memory)
        order = np.append(fixed.start, first).argsort(kind="stable")
        taken = np.append(fixed.start, first)[order]
        starts = np.append(0, np.maximum.accumulate(np.append(fixed.end, end)[order]))
        is_gap = starts[:-1] < taken
        self._starts, self._ends = starts[:-1][is_gap], taken[is_gap]
        self._last = int(starts[-1]), _END_OF_MEMORY
        self._gaps = cache(self._list_gaps)

    def within(self, bounds: Iterable[Span], size: int, text: bytes = b"") -> Iterator[Span]:
        """The free ranges within `bounds` that have at least this size.

        Ranges that do not contain `text` may be left out."""
        size, bounds = max(size, 1), sorted(bounds)
        if not bounds:
            return
        gaps = self._gaps(1 << min(size.bit_length() - 1, 61))
        for low, high in merge(gaps.large, gaps.holding(text, bounds[0][0], max(bounds)[1])):
            first, stop = bisect_left(bounds, (low, 0)), bisect_left(bounds, (high, 0))
            for start, end in bounds[max(first - 1, 0) : stop]:
                if min(end, high) - max(start, low) >= size:
                    yield max(start, low), min(end, high)

    def _list_gaps(self, size: int) -> _Gaps:
        is_wanted = self._ends - self._starts >= size
        starts, ends = self._starts[is_wanted], self._ends[is_wanted]
        shift, is_small = np.zeros_like(starts), np.zeros(len(starts), bool)
        for load in self._memory.image.loads:
            is_inside = (starts >= load.vaddr) & (ends <= load.vaddr + load.filesz)
            shift[is_inside], is_small[is_inside] = load.offset - load.vaddr, True
        is_small &= ends - starts <= _SMALL
        small, large = (
            list(zip(starts[chosen].tolist(), ends[chosen].tolist(), strict=True))
            for chosen in (is_small, ~is_small)
        )
        offsets = spans((starts + shift)[is_small], (ends + shift)[is_small])
        contents = np.frombuffer(self._memory.data, np.uint8)[offsets].tobytes()
        sizes = (ends - starts)[is_small]
        return _Gaps([*large, self._last], small, sizes.cumsum().tolist(), contents)
