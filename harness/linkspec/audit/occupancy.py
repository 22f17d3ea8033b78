"""Which pieces lie where. Thread-local pieces have an address space of their own."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from linkmodel.formats.records import Segment
from linkspec.audit.pieces import Piece, Span

_BUCKET_BITS = 8
_MOST_BUCKETS = 1 << 12
_Key = tuple[int | None, bool, bool]


class Occupancy:
    def __init__(self) -> None:
        self.places: dict[Piece, int] = {}
        self.spans: dict[Piece, Span] = {}
        self._buckets: defaultdict[_Key, dict[Piece, Span]] = defaultdict(dict)

    def add(self, piece: Piece, address: int, size: int) -> None:
        self.places[piece] = address
        self.spans[piece] = span = address, address + size
        for row in _rows(address, size):
            self._buckets[row, piece.is_thread_local, piece.is_shareable][piece] = span

    def remove(self, piece: Piece) -> None:
        start, end = self.spans.pop(piece)
        for row in _rows(self.places.pop(piece), end - start):
            del self._buckets[row, piece.is_thread_local, piece.is_shareable][piece]

    def within(
        self, address: int, size: int, thread_local: bool = False, shareable_too: bool = True
    ) -> list[Piece]:
        rows = _rows(address, size)
        near: Iterable[dict[Piece, Span] | None] = [self.spans]
        if rows != (None,):
            kinds = (False, True) if shareable_too else (False,)
            near = (self._buckets.get((r, thread_local, k)) for r in (None, *rows) for k in kinds)
        found = {
            piece: None
            for bucket in near
            if bucket
            for piece, (start, end) in bucket.items()
            if address < end and start < address + size and start < end and size
            if piece.is_thread_local == thread_local
        }
        return list(found)

    def gaps(
        self, segment: Segment, thread_local: bool, unless: Container[Piece]
    ) -> Iterator[Span]:
        """The parts of a segment that nothing takes, or only one of the given pieces."""
        taken = sorted(
            span
            for piece, span in self.spans.items()
            if segment.vaddr <= span[0] < segment.end and piece.size and piece not in unless
            if piece.is_thread_local == thread_local
        )
        free = segment.vaddr
        for start, end in (*taken, (segment.end, segment.end)):
            if start > free:
                yield free, start
            free = max(free, end)


def _rows(address: int, size: int) -> range | tuple[None]:
    """The few huge pieces share one bucket, which every look-up visits."""
    rows = range(address >> _BUCKET_BITS, (address + size - 1 >> _BUCKET_BITS) + 1)
    return (None,) if size >> _BUCKET_BITS > _MOST_BUCKETS else rows
