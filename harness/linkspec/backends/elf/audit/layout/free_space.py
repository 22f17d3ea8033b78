"""The gaps between the units that the bulk check has fixed.

A large link has tens of thousands, nearly all of them padding. A small section can still lie in
one, so they are searched too, but all at once.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.tables import Numbers
from linkmodel.link.columns import spans
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.inputs.confirmed import Spans
from linkspec.recover.pattern import Span

_END_OF_MEMORY = 1 << 65
_SMALL = 64
_USUAL_HEADER, _HEADER_SIZE = b"\x01\x1b\x03\x3b", 12


def _search_table(memory: LoadedImage) -> Span:
    """That of `.eh_frame_hdr`, which is large, and in which a table of offsets fits anywhere."""
    segment = memory.image.segment(PT.GNU_EH_FRAME)
    header = memory.read(segment.vaddr, _HEADER_SIZE) if segment else b""
    if segment is None or not header.startswith(_USUAL_HEADER):
        return 0, 0
    size = _HEADER_SIZE + 8 * int.from_bytes(header[8:], "little")
    return segment.vaddr, segment.vaddr + min(size, segment.memsz)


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
        self._gaps = lru_cache(maxsize=64)(self._list_gaps)

    def within(self, bounds: Iterable[Span], size: int, text: bytes = b"") -> Iterator[Span]:
        """The free parts of these spans that have this size. Some without the text are left out."""
        size = max(size, 1)
        gaps = self._gaps(min(size, _SMALL + 1), text[:8] if size <= _SMALL else b"")
        for start, end in bounds:
            first, stop = bisect_left(gaps, (start, 0)), bisect_left(gaps, (end, 0))
            for position in range(max(first - 1, 0), stop):
                low, high = max(gaps[position][0], start), min(gaps[position][1], end)
                if high - low >= size:
                    yield low, high

    def _list_gaps(self, size: int, text: bytes) -> list[Span]:
        is_wanted = self._ends - self._starts >= size
        if text:
            small, ends, contents = self._small_gaps
            hits = np.flatnonzero(contents == text[0])
            for distance, byte in enumerate(text[1:], 1):
                hits = hits[contents.take(hits + distance, mode="clip") == byte]
            has_text = np.zeros(len(small), bool)
            has_text[ends.searchsorted(hits, "right")] = True
            is_wanted[small[~has_text]] = False
        gaps = zip(self._starts[is_wanted].tolist(), self._ends[is_wanted].tolist(), strict=True)
        return [*gaps, self._last]

    @cached_property
    def _small_gaps(self) -> tuple[Numbers, Numbers, NDArray[np.uint8]]:
        """Those that the file holds, where each ends in their joined contents, and the contents."""
        shift, is_stored = np.zeros_like(self._starts), np.zeros(len(self._starts), bool)
        for load in self._memory.image.loads:
            is_inside = (self._starts >= load.vaddr) & (self._ends <= load.vaddr + load.filesz)
            shift[is_inside], is_stored[is_inside] = load.offset - load.vaddr, True
        small = np.flatnonzero(is_stored & (self._ends - self._starts <= _SMALL))
        starts, ends = (self._starts + shift)[small], (self._ends + shift)[small]
        contents = np.frombuffer(self._memory.data, np.uint8)[spans(starts, ends)]
        return small, (ends - starts).cumsum(), contents
