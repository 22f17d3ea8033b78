"""Searches the output for a piece by its bytes, or by its relocated fields if it has no others.

A *needle* is a run of a piece's fixed bytes. All the searches of one audit share one budget, so
that no output can make them take long.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain

from linkmodel.arch.fields import read_words
from linkmodel.arch.table import Operand
from linkmodel.formats.elf.records import Relocation, Segment, align_up
from linkmodel.formats.elf.tables import distinct
from linkspec.backends.elf.audit.inputs.confirmed import Confirmed
from linkspec.backends.elf.audit.inputs.pieces import Piece, Role
from linkspec.backends.elf.audit.layout.free_space import FreeSpace
from linkspec.backends.elf.audit.layout.occupancy import gaps_in
from linkspec.backends.elf.audit.layout.solver import PlacementSolver, needed_permissions
from linkspec.recover.pattern import Needle, Span

_BUDGET = 40_000
_BUDGET_PER_PIECE, _BUDGET_PER_SECTION = 200, 10
_MOST_TRIALS = 16_000
_BYTES_PER_TRIAL = 4096
_SPANS_PER_TRIAL = 16
_SHORTEST_NEEDLE, _BYTES_SOUGHT = 2, 16


class TooCostly(Exception):
    """The search was given up, so it proves nothing."""


def _best_needles(piece: Piece) -> list[Needle]:
    return (piece.relaxable.needles if piece.relaxable else piece.pattern.needles())[:8]


class Finder:
    def __init__(self, solver: PlacementSolver, patches: Sequence[Relocation]) -> None:
        """`patches` are the dynamic relocations that may belong to the solver's pieces."""
        self._patches = patches
        self.solver, self.memory = solver, solver.memory
        self._budget = _BUDGET + _BUDGET_PER_PIECE * len(solver.inventory.sections)
        self._budget += _BUDGET_PER_SECTION * len(solver.plan.live)
        self._gaps: dict[Segment, list[Span]] = {}
        self._taken = cache(partial(solver.occupancy.taken, unless=solver.guessed))
        self.needles = cache(_best_needles)
        confirmed = solver.inventory.confirmed
        self._free_space = FreeSpace(confirmed.spans, self.memory) if confirmed else None
        self._by_operand: dict[object, defaultdict[int, list[int]] | None] = {}
        self._by_size: dict[int, dict[int, None]] | None = None

    def refresh(self) -> None:
        """Forget the cached gaps. Until then, a gap that has been filled shows up as a clash."""
        self._gaps.clear()
        self._by_operand.clear()
        self._taken.cache_clear()
        self._by_size = None

    def spend(self, trials: int) -> None:
        self._budget -= trials
        if self._budget < 0:
            raise TooCostly

    def _paid_for(self, spans: Iterable[Span]) -> Iterator[Span]:
        for number, span in enumerate(spans, 1):
            if not number % _SPANS_PER_TRIAL:
                self.spend(1)
            yield span

    def segments(self, piece: Piece) -> Sequence[Segment]:
        if piece.is_thread_local:
            return [self.memory.tls] if self.memory.tls else []
        return self.memory.image.loads

    def _permitted(self, piece: Piece) -> list[Segment]:
        return [s for s in self.segments(piece) if not needed_permissions(piece) & ~s.flags]

    def gaps(self, piece: Piece, text: bytes = b"") -> Iterator[Span]:
        """The ranges that no piece is known to occupy, in segments with the piece's permissions.

        Ranges that do not contain `text` may be left out."""
        solver, size = self.solver, piece.least_size
        gaps = []
        for segment in self._permitted(piece):
            if segment not in self._gaps:
                self._gaps[segment] = list(gaps_in(segment, self._taken(piece.is_thread_local)))
                self.spend(len(solver.places) // _SPANS_PER_TRIAL)
            self.spend(len(self._gaps[segment]) // _SPANS_PER_TRIAL**2)
            gaps += self._gaps[segment]
        if self._free_space and not piece.is_thread_local:
            return self._free_space.within(gaps, size, text)
        return (gap for gap in gaps if gap[1] - gap[0] >= size)

    def in_gaps(self, piece: Piece, is_aligned: bool = False) -> Iterator[int]:
        _, text = next(iter(self.needles(piece)), (0, b""))
        return self.within(piece, self.gaps(piece, text), piece.align if is_aligned else 1)

    def free(self, piece: Piece, if_right: bool = False) -> Iterator[int]:
        """The places where a right linker could have put the piece: in a gap, or folded by ICF.

        With `if_right`, places at which one of the piece's pointers would be wrong may be left
        out."""
        is_table = if_right and not (piece.pattern.weight or piece.relaxable)
        pointers = self._by_pointer(piece) if is_table else None
        if pointers is not None:
            yield from self._fitting(piece, pointers)
            return
        yield from self.in_gaps(piece, is_aligned=if_right)
        if self.solver.plan.command.icf != "none":
            if self._by_size is None:
                self._by_size = {}
                for other, address in self.solver.places.items():
                    self._by_size.setdefault(other.size, {})[address] = None
            twins = dict(self._by_size.get(piece.size, {}))
            if confirmed := self.solver.inventory.confirmed:
                twins |= dict.fromkeys(self._fixed_twins(confirmed, piece))
            yield from self._fitting(piece, twins)

    def _fixed_twins(self, confirmed: Confirmed, piece: Piece) -> list[int]:
        """The addresses of the fixed sections that have the piece's size and its best needle."""
        units = confirmed.sections_of_size(piece.size)
        units = units[~confirmed.units.is_zeros[units]] if piece.pattern.weight else units
        if not piece.relaxable and self.needles(piece):
            units = units[confirmed.size[units] == piece.size]
            offset, text = self.needles(piece)[0]
            size = min(len(text), 7)
            found = read_words(self.memory.data, confirmed.offset[units] + offset, size)
            units = units[found == int.from_bytes(text[:size], "little")]
        return list(distinct(confirmed.address[units]).tolist())

    def by_operand(self, piece: Piece) -> Sequence[int]:
        """The places in the gaps at which the piece's first whole field holds the right value.

        Pieces that differ only in their targets share one index. Most pieces are unlike any other,
        so the index is built only for the second such piece, and the first gets no places."""
        solver = self.solver
        plain = (r for r in piece.references if not (r.window or r.type.is_part))
        site = next((r for r in plain if r.goal and solver.is_certain(r.goal)), None)
        if site is None or site.goal is None or piece.relaxable or not piece.pattern.weight:
            return ()
        row = site.type
        key = piece.pattern.data, piece.pattern.mask, needed_permissions(piece), site.offset, row
        if key not in self._by_operand:
            self._by_operand[key] = None
            return ()
        if (index := self._by_operand[key]) is None:
            index = self._by_operand[key] = defaultdict(list)
            for address in self.free(piece, if_right=True):
                place = address + site.offset
                operand = row.decode(self.memory.read(place, row.size)) + row.origin(place, 0)
                index[operand & self.memory.mask].append(address)
        wanted = solver.address(site.goal, site.distance) + site.relocation.addend
        return index.get(wanted & self.memory.mask, ())

    @cached_property
    def _patched_to(self) -> dict[int, list[int]]:
        """For each address in this module, the words that the loader sets to it."""
        memory, words = self.memory, defaultdict(list)
        for patch in self._patches:
            if patch.type in (memory.arch.dynamic.relative, memory.arch.dynamic.word):
                value = memory.meaning(patch)
                if value.terms == memory.here and memory.patches[patch.offset] == patch:
                    words[value.number].append(patch.offset)
        return words

    def _by_pointer(self, piece: Piece) -> Iterable[int] | None:
        """The possible starts of a table of pointers, such as a vtable, by its rarest pointer."""
        solver, memory = self.solver, self.memory
        known = [
            (len(solver.votes[r.goal].get(solver.places[r.goal], ())), n)
            for n, r in enumerate(piece.references)
            if r.goal and r.goal.role is Role.SECTION and r.goal in solver.places
            if r.type.operand is Operand.SYMBOL and memory.arch.holds_address(r.type)
            if not (r.is_to_ifunc or r.target.preemptible)
        ]
        if not known:
            return None
        site = piece.references[min(known)[1]]
        assert site.goal
        pointer = solver.address(site.goal, site.distance) + site.relocation.addend
        starts = (word - site.offset for word in dict.fromkeys(self._patched_to.get(pointer, ())))
        if memory.here:
            return starts
        spans = [(segment.vaddr, segment.end) for segment in self._permitted(piece)]
        return chain(starts, self.hits(piece, (site.offset, site.type.encode(pointer)), spans))

    def anywhere(self, piece: Piece) -> Iterator[int]:
        return self.within(piece, [(s.vaddr, s.end) for s in self.segments(piece)])

    def within(self, piece: Piece, spans: Iterable[Span], align: int = 1) -> Iterator[int]:
        needle = next(iter(self.needles(piece)), None)
        is_indistinct = needle is None or len(needle[1]) < _SHORTEST_NEEDLE
        if is_indistinct and not piece.relaxable and any(piece.pattern.data[:_BYTES_SOUGHT]):
            found = self._by_bits(piece, spans)
        else:
            found = self.hits(piece, needle, spans)
        return self._fitting(piece, found, align)

    def _by_bits(self, piece: Piece, spans: Iterable[Span]) -> Iterator[int]:
        """Search by bits, for a piece with no good needle, like a lone branch or a number."""
        expression, longest = piece.pattern.expression(_BYTES_SOUGHT), len(self.memory.data)
        align = 1 if piece.pattern.weight else piece.align  # A few bits match by chance.
        for start, end in self._paid_for(spans):
            load = self.memory.load_at(start) or self.memory.load_at(end - 1)
            start = max(start, load.vaddr) if load else end
            stored = self.memory.read(start, min(max(end - start, 0), longest + _BYTES_SOUGHT))
            self.spend(len(stored) // _BYTES_PER_TRIAL)
            found = (start + match.start() for match in expression.finditer(stored))
            yield from (at for at in found if at + piece.size <= end and not at % align)

    def hits(self, piece: Piece, needle: Needle | None, spans: Iterable[Span]) -> Iterator[int]:
        size = piece.least_size
        for start, end in self._paid_for(spans):
            if needle is None:
                yield from range(align_up(start, piece.align), end - size + 1, piece.align)
                continue
            offset, text = needle
            self.spend(min(end - start, len(self.memory.image.data)) // _BYTES_PER_TRIAL**2 * 256)
            if piece.relaxable:
                yield from self.solver.shaper.hits(piece.relaxable, needle, start, end - size)
                continue
            last = end - piece.size + offset + len(text)
            yield from (found - offset for found in self.memory.find(text, start + offset, last))

    def _fitting(self, piece: Piece, addresses: Iterable[int], align: int = 1) -> Iterator[int]:
        misses = 0
        for address in addresses:
            self.spend(1 + len(piece.pattern.data) // _BYTES_PER_TRIAL)
            is_there = not address % align and self.solver.fits(piece, address)
            # Zeros and pointers fit nearly anywhere, so a match of those counts as a miss too.
            misses += not (is_there and piece.pattern.weight)
            if misses > _MOST_TRIALS:
                raise TooCostly
            if is_there:
                yield address
