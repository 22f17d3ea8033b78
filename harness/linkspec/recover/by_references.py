"""Finding where a linker put each piece of a Mach-O or PE output, without trusting its symbols.

The entry point and the exports give the addresses of some pieces. The references in each placed
piece then propose addresses for others. Pieces that nothing refers to are searched for by their
bytes. Every address is only a hypothesis, which the audit then tests by checking all the bytes and
references against it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from linkspec.recover.pieces import Piece, Region, fits, is_blank, occurrences

P = TypeVar("P", bound=Piece)
_BUCKET = 4096


@dataclass
class ReferenceSearch(Generic[P]):
    regions: Sequence[Region]
    targets: Callable[[P], Iterable[P]]
    """The pieces that a piece refers to."""
    proposals: Callable[[P, int], Iterable[tuple[P, int | None]]]
    """Where its targets would be if it were at this address. None for a broken reference."""
    may_share: Callable[[P, int, P, int], bool]
    """Whether two pieces at these addresses may overlap, as folded code and merged strings do."""
    suits: Callable[[P, int], bool]
    """Whether the memory there has the right permissions for the piece. This only narrows the
    search."""
    hints: Mapping[P, int] = field(default_factory=dict)
    """Addresses from the symbol table. They are only used to break ties."""

    places: dict[P, int] = field(default_factory=dict)
    suggested: dict[P, int] = field(default_factory=dict)
    """Where references put a piece that does not fit there, or that overlaps another there."""
    guessed: set[P] = field(default_factory=set)
    """The pieces that nothing refers to, and that fit equally well in several places."""
    _buckets: defaultdict[int, list[P]] = field(default_factory=lambda: defaultdict(list))

    def recover(self, roots: Iterable[tuple[P, int]], pieces: Sequence[P]) -> None:
        """Fills in `places`. Only `pieces` are searched for, but a root or a reference may place
        others."""
        self._spread(roots)
        left = [piece for piece in pieces if piece not in self.places and piece.size]
        referred = {t for piece in left for t in self.targets(piece) if t is not piece}
        is_leaf = {piece: not any(True for _ in self.targets(piece)) for piece in left}
        for piece in sorted(left, key=lambda p: (is_leaf[p], p in referred, -p.size)):
            if piece not in self.places:
                self._search(piece, is_leaf[piece])

    def neighbours(self, piece: P, address: int) -> Iterator[P]:
        """The placed pieces that this one would wrongly overlap if it were at the address."""
        for bucket in _buckets(piece, address):
            for other in self._buckets.get(bucket, ()):
                at = self.places[other]
                overlaps = at < address + piece.size and address < at + other.size
                if overlaps and not self.may_share(piece, address, other, at):
                    yield other

    def piece_at(self, address: int) -> P | None:
        near = self._buckets.get(address // _BUCKET, ())
        return next((p for p in near if 0 <= address - self.places[p] < p.size), None)

    def _is_free(self, piece: P, address: int) -> bool:
        overlaps = (True for _ in self.neighbours(piece, address))
        return fits(piece, address, self.regions) and not any(overlaps)

    def _spread(self, claims: Iterable[tuple[P, int | None]]) -> tuple[list[P], int]:
        """Places the pieces at the proposed addresses, and then those that they refer to, and so
        on.

        Returns the pieces that it placed, and the number of proposals that had to be rejected."""
        placed, conflicts = list[P](), 0
        # Blank pieces fit almost anywhere, so they are placed after all the others.
        distinctive: dict[P, Counter[int]] = {}
        blank: dict[P, Counter[int]] = {}
        while True:
            for piece, at in claims:
                if at is None or piece in self.places:
                    conflicts += at is None or self.places[piece] != at
                else:
                    waiting = blank if is_blank(piece) else distinctive
                    waiting.setdefault(piece, Counter())[at] += 1
            if not (waiting := distinctive or blank):
                return placed, conflicts
            votes = waiting.pop(piece := next(iter(waiting)))
            ranked = sorted(votes, key=lambda at: (-votes[at], at != self.hints.get(piece)))
            address = next((at for at in ranked if self._is_free(piece, at)), None)
            if address is None:
                self.suggested.setdefault(piece, ranked[0])
                conflicts, claims = conflicts + votes.total(), ()
                continue
            conflicts += votes.total() - votes[address]
            self.places[piece] = address
            for bucket in _buckets(piece, address):
                self._buckets[bucket].append(piece)
            placed.append(piece)
            claims = self.proposals(piece, address)

    def _search(self, piece: P, is_leaf: bool) -> None:
        hint = self.hints.get(piece)
        if hint is not None and self._is_free(piece, hint) and not self._try(piece, hint):
            self._spread([(piece, hint)])
            return
        if is_leaf and is_blank(piece):
            return
        found = (at for at in occurrences(piece, self.regions) if self.suits(piece, at))
        scores = {at: self._try(piece, at) for at in found if self._is_free(piece, at)}
        best = [at for at, score in scores.items() if score == min(scores.values())]
        # A guess takes up no room, so that it cannot displace a later piece.
        if len(best) > 1 and is_leaf:
            self.places[piece] = best[0]
            self.guessed.add(piece)
        elif best:
            placed, _ = self._spread([(piece, hint if hint in best else best[0])])
            self.guessed.update(placed if len(best) > 1 else ())

    def _try(self, piece: P, address: int) -> int:
        """The number of conflicts that placing the piece there would cause. It leaves nothing
        placed."""
        suggested = dict(self.suggested)
        placed, conflicts = self._spread([(piece, address)])
        for each in placed:
            for bucket in _buckets(each, self.places.pop(each)):
                self._buckets[bucket].remove(each)
        self.suggested = suggested
        return conflicts


def _buckets(piece: Piece, address: int) -> range:
    end = address + piece.size
    return range(address // _BUCKET, (end - 1) // _BUCKET + 1) if piece.size else range(0)
