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
        self._buckets: defaultdict[_Key, dict[Piece, int]] = defaultdict(dict)

    def add(self, piece: Piece, address: int) -> None:
        self.places[piece] = address
        for row in _rows(address, piece.size):
            self._buckets[row, piece.is_thread_local, piece.is_shareable][piece] = address

    def remove(self, piece: Piece) -> None:
        for row in _rows(self.places.pop(piece), piece.size):
            del self._buckets[row, piece.is_thread_local, piece.is_shareable][piece]

    def within(
        self, address: int, size: int, thread_local: bool = False, shareable_too: bool = True
    ) -> list[Piece]:
        rows = _rows(address, size)
        near: Iterable[dict[Piece, int] | None] = [self.places]
        if rows != (None,):
            kinds = (False, True) if shareable_too else (False,)
            near = (self._buckets.get((r, thread_local, k)) for r in (None, *rows) for k in kinds)
        found = {
            piece: None
            for bucket in near
            if bucket
            for piece, start in bucket.items()
            if address - piece.size < start < address + size and piece.size and size
            if piece.is_thread_local == thread_local
        }
        return list(found)

    def gaps(
        self, segment: Segment, thread_local: bool, unless: Container[Piece]
    ) -> Iterator[Span]:
        """The parts of a segment that nothing takes, or only one of the given pieces."""
        taken = sorted(
            (start, start + piece.size)
            for piece, start in self.places.items()
            if segment.vaddr <= start < segment.end and piece.size and piece not in unless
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
