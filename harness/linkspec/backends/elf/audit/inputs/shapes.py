"""Matches sections from which a linker may delete bytes, as RISC-V linkers do.

The runs of bytes between the slacks stay whole and in order, and each slack has only a few legal
lengths. So the output's bytes at an address show how long each slack is there. Those lengths are
the section's *shape*. The address of every label and field follows from it, with no symbol table.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, islice

from linkmodel.arch.shrinking import Slack
from linkmodel.formats.elf.records import align_up
from linkspec.recover.pattern import Needle, Pattern

_STEPS, _STEPS_PER_SLACK = 4096, 4
_MOST_SPREAD = 1 << 12
_MOST_TRIALS = 4096


class Shape:
    """The length of each slack of a section in the output."""

    __slots__ = ("_lost", "_slacks", "_starts", "lengths", "oddities", "size")

    def __init__(
        self, relaxable: "RelaxableSection", lengths: Sequence[int], oddities: int = 0
    ) -> None:
        self._slacks, self._starts = relaxable.slacks, relaxable.starts
        self.lengths = lengths
        self.oddities = oddities
        """How many slacks have an unlikely length, given their first bytes or their alignment."""
        pairs = zip(self._slacks, lengths, strict=True)
        lost = (end - start - length for (start, end, _, _), length in pairs)
        self._lost = list(accumulate(lost, initial=0))
        self.size = len(relaxable.pattern.data) - self._lost[-1]

    def moved(self, offset: int) -> int:
        """Convert an offset in the input section to the offset in the output."""
        passed = bisect_right(self._starts, offset)
        if not passed or offset >= self._slacks[passed - 1].end:
            return offset - self._lost[passed]
        start = self._starts[passed - 1]
        return start - self._lost[passed - 1] + min(offset - start, self.lengths[passed - 1])


class RelaxableSection:
    def __init__(self, pattern: Pattern, slacks: Sequence[Slack], unit: int) -> None:
        """The slacks must be in order, must not overlap, and must be holes of the pattern."""
        self.pattern, self.slacks, self.unit = pattern, slacks, unit
        self.starts = [slack.start for slack in slacks]
        self.shortest = Shape(self, [s.forms[-1].length if s.forms else 0 for s in slacks])
        edges = zip((0, *(s.end for s in slacks)), (*self.starts, len(pattern.data)), strict=True)
        self._runs = [
            (end - start, _number(pattern.data[start:end]), _number(pattern.mask[start:end]))
            for start, end in edges
        ]

    def spread(self, offset: int) -> range:
        """The possible numbers of bytes deleted before an offset."""
        return range(0, offset - self.shortest.moved(offset) + 1, self.unit)

    @cached_property
    def needles(self) -> list[Needle]:
        """Runs of fixed bytes to search for, the best first.

        An early run leaves fewer possible starts for each match, and a varied one has fewer
        matches."""

        def trials(needle: Needle) -> int:
            return len(self.spread(needle[0])) * (1 + (_MOST_SPREAD >> len(set(needle[1]))))

        return sorted(self.pattern.needles(), key=trials)

    def fit(self, stored: bytes, address: int) -> Shape | None:
        """Find a shape with which the section matches the start of `stored`, by backtracking."""
        if (lengths := self._likeliest(stored, address)) is not None:
            return Shape(self, lengths)
        choices: list[tuple[int, Iterator[tuple[int, bool]]]] = []
        chosen: list[tuple[int, bool]] = []
        tried: set[tuple[int, int]] = set()
        at = 0
        for _ in range(_STEPS + _STEPS_PER_SLACK * len(self.slacks)):
            size, bits, mask = self._runs[len(chosen)]
            end = at + size
            is_there = end <= len(stored) and _number(stored[at:end]) & mask == bits
            if is_there and len(chosen) == len(self.slacks):
                return Shape(self, [n for n, _ in chosen], sum(is_odd for _, is_odd in chosen))
            if is_there and (len(chosen), at) not in tried:
                tried.add((len(chosen), at))
                slack = self.slacks[len(chosen)]
                choices.append((end, self._lengths(slack, stored[end : end + 4], address + end)))
            while choices and (choice := next(choices[-1][1], None)) is None:
                choices.pop()
            if not choices or choice is None:
                return None
            chosen[len(choices) - 1 :] = [choice]
            at = choices[-1][0] + choice[0]
        return None

    def _likeliest(self, stored: bytes, address: int) -> list[int] | None:
        """A fast path for `fit`: try each slack's likeliest length, which nearly always fits."""
        lengths, at, number = [], 0, int.from_bytes
        for (size, bits, mask), (start, end, forms, align) in zip(
            self._runs, self.slacks, strict=False
        ):
            if number(stored[at : at + size], "little") & mask != bits:
                return None
            at += size
            if align:
                if (length := -(address + at) % align) > end - start:
                    return None
            else:
                first = number(stored[at : at + 4], "little")
                for length, bits, mask, _ in forms:  # noqa: B007
                    if first & mask == bits:
                        break
                else:
                    return None
            lengths.append(length)
            at += length
        size, bits, mask = self._runs[-1]
        is_there = at + size <= len(stored) and _number(stored[at : at + size]) & mask == bits
        return lengths if is_there else None

    def unfold(self, stored: bytes, address: int) -> tuple[bytes, Shape]:
        """Move each run of `stored` back to its offset in the input, so that they can be compared.

        This is for describing a section that does not fit, so each slack gets its likeliest
        length."""
        runs, lengths, at = [], [], 0
        for slack, (size, _, _) in zip(self.slacks, self._runs, strict=False):
            end = at + size
            runs += [stored[at:end].ljust(size, b"\0"), bytes(slack.end - slack.start)]
            lengths.append(next(self._lengths(slack, stored[end : end + 4], address + end))[0])
            at = end + lengths[-1]
        runs.append(stored[at : at + self._runs[-1][0]])
        return b"".join(runs), Shape(self, lengths)

    def _lengths(self, slack: Slack, code: bytes, address: int) -> Iterator[tuple[int, bool]]:
        """Yield a slack's legal lengths, likely ones first, each with whether it is unlikely."""
        start, end, forms, align = slack
        if align:
            if -address % align <= end - start:
                yield -address % align, False
            yield from ((length, True) for length in range(end - start, -1, -self.unit))
            return
        first = _number(code)
        yield from ((form.length, False) for form in forms if first & form.mask == form.bits)
        yield from ((form.length, True) for form in forms)


class Shaper:
    """Finds and caches the shapes and starts of relaxable sections in one output.

    A relocation gives the address of a label. The label's distance from the start of its section
    depends on what was deleted before it, so the start has to be searched for."""

    def __init__(
        self, read: Callable[[int, int], bytes], find: Callable[[bytes, int, int], Iterator[int]]
    ) -> None:
        self._read, self._find = read, find
        self.at, self._start = cache(self._fit), cache(self._search)

    def _fit(self, relaxable: RelaxableSection, address: int) -> Shape | None:
        """The section's shape at an address, or None if its bytes are not there."""
        return relaxable.fit(self._read(address, len(relaxable.pattern.data)), address)

    def hits(
        self, relaxable: RelaxableSection, needle: Needle, first: int, last: int
    ) -> Iterator[int]:
        """The starts between `first` and `last` that put the needle where the output has it."""
        offset, text = needle
        spread = relaxable.spread(offset)
        for found in self._find(text, first + offset - spread[-1], last + offset + len(text)):
            yield from (at for gone in spread if first <= (at := found - offset + gone) <= last)

    def start(
        self, relaxable: RelaxableSection, align: int, offset: int, address: int, likely: int | None
    ) -> int:
        """Find a start that puts the label at `offset` at `address`, preferably `likely`.

        If there is none, the result differs from `likely` by as much as the label is misplaced."""
        shape = None if likely is None else self.at(relaxable, likely)
        implied = address - (shape.moved(offset) if shape else offset)
        if shape and implied == likely:
            return implied
        found = self._start(relaxable, align, offset, address)
        return implied if found is None else found

    def _search(self, relaxable: RelaxableSection, align: int, offset: int, at: int) -> int | None:
        first, spread = at - offset, relaxable.spread(offset)
        starts: Iterable[int] = (first + gone for gone in spread)
        if len(spread) > 1 and relaxable.needles:
            starts = self.hits(relaxable, relaxable.needles[0], first, first + spread[-1])
        if len(spread) > _MOST_TRIALS:  # In long padding most starts fit, but few are aligned.
            aligned = range(align_up(first, align), first + spread[-1] + 1, align)
            starts = aligned if len(aligned) <= _MOST_TRIALS else starts
        found = [
            (shape.oddities, start % align, start)
            for start in islice(starts, _MOST_TRIALS)
            if (shape := self.at(relaxable, start)) and start + shape.moved(offset) == at
        ]
        return min(found)[-1] if found else None


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")
