"""An index of the placed pieces by address. Thread-local pieces have their own address space."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import islice

from linkmodel.formats.elf.records import Segment
from linkspec.backends.elf.audit.inputs.inventory import Inventory
from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.recover.pattern import Span

_BUCKET_BITS = 8
_MOST_BUCKETS = 1 << 12
_MOST_FIXED = 256
_HUGE = (None,)
"""The few huge pieces share one bucket, which every look-up searches."""
_Buckets = defaultdict[int | None, dict[Piece, Span]]


class Occupancy:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self.places: dict[Piece, int] = {}
        self.spans: dict[Piece, Span] = {}
        self._buckets: dict[tuple[bool, bool], _Buckets] = defaultdict(lambda: defaultdict(dict))
        """The buckets, by whether their pieces are thread-local, and whether shareable."""

    def add(self, piece: Piece, address: int, size: int) -> None:
        self.places[piece] = address
        self.spans[piece] = span = address, address + size
        if piece.unit is None:  # The bulk check has an index of its own.
            buckets = self._buckets[piece.is_thread_local, piece.is_shareable]
            for row in _rows(address, size):
                buckets[row][piece] = span

    def remove(self, piece: Piece) -> None:
        start, end = self.spans.pop(piece)
        buckets = self._buckets[piece.is_thread_local, piece.is_shareable]
        for row in _rows(self.places.pop(piece), end - start):
            del buckets[row][piece]

    def within(
        self, address: int, size: int, thread_local: bool = False, shareable_too: bool = True
    ) -> list[Piece]:
        """The pieces that overlap a range of addresses."""
        if not size:
            return []
        rows, last = _rows(address, size), address + size
        near = [self.spans]
        if rows is not _HUGE:
            near = []
            for shareable in (False, True) if shareable_too else (False,):
                near += filter(None, map(self._buckets[thread_local, shareable].get, (None, *rows)))
        found = {}
        for bucket in near:
            for piece, (start, end) in bucket.items():
                meets = address < end and start < last and start < end
                if meets and piece.is_thread_local == thread_local:
                    found[piece] = True
        confirmed = self._inventory.confirmed
        if confirmed and not thread_local:
            for unit in islice(confirmed.spans.within(address, last), _MOST_FIXED):
                if shareable_too or unit < confirmed.units.first_record:
                    found[self._inventory.unit(unit)] = True
        return list(found)

    def taken(self, thread_local: bool, unless: Container[Piece]) -> list[Span]:
        """The sorted ranges of the pieces that the solver has placed, but for `unless`."""
        return sorted(
            span
            for piece, span in self.spans.items()
            if piece.is_thread_local == thread_local and piece.size and piece not in unless
            if piece.unit is None
        )


def gaps_in(segment: Segment, taken: list[Span]) -> Iterator[Span]:
    free, last = segment.vaddr, segment.end
    own = taken[bisect_left(taken, (free, 0)) : bisect_left(taken, (last, 0))]
    for start, end in (*own, (last, last)):
        if start > free:
            yield free, start
        if end > free:
            free = end


def _rows(address: int, size: int) -> range | tuple[None]:
    rows = range(address >> _BUCKET_BITS, (address + size - 1 >> _BUCKET_BITS) + 1)
    return _HUGE if size >> _BUCKET_BITS > _MOST_BUCKETS else rows
