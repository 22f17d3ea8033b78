"""Sections from which a linker may delete bytes.

The runs between the slacks stay whole and in order, and each slack has a few legal lengths. So the
bytes at an address tell how long each slack is there. That is the section's shape, from which the
place of every label and every field follows, with no symbol table.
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
    __slots__ = ("_lost", "_slacks", "_starts", "lengths", "oddities", "size")

    def __init__(
        self, relaxable: "RelaxableSection", lengths: Sequence[int], oddities: int = 0
    ) -> None:
        self._slacks, self._starts = relaxable.slacks, relaxable.starts
        self.lengths = lengths
        self.oddities = oddities
        """How many slacks have a length that their first bytes do not suggest."""
        pairs = zip(self._slacks, lengths, strict=True)
        lost = (end - start - length for (start, end, _, _), length in pairs)
        self._lost = list(accumulate(lost, initial=0))
        self.size = len(relaxable.pattern.data) - self._lost[-1]

    def moved(self, offset: int) -> int:
        """From an offset in the input to the one in the output."""
        passed = bisect_right(self._starts, offset)
        if not passed or offset >= self._slacks[passed - 1].end:
            return offset - self._lost[passed]
        start = self._starts[passed - 1]
        return start - self._lost[passed - 1] + min(offset - start, self.lengths[passed - 1])


class RelaxableSection:
    def __init__(self, pattern: Pattern, slacks: Sequence[Slack], unit: int) -> None:
        """The slacks are in order and apart, and are holes of the pattern."""
        self.pattern, self.slacks, self.unit = pattern, slacks, unit
        self.starts = [slack.start for slack in slacks]
        self.shortest = Shape(self, [s.forms[-1].length if s.forms else 0 for s in slacks])
        edges = zip((0, *(s.end for s in slacks)), (*self.starts, len(pattern.data)), strict=True)
        self._runs = [
            (end - start, _number(pattern.data[start:end]), _number(pattern.mask[start:end]))
            for start, end in edges
        ]

    def spread(self, offset: int) -> range:
        """How many bytes may have gone before an offset."""
        return range(0, offset - self.shortest.moved(offset) + 1, self.unit)

    @cached_property
    def needles(self) -> list[Needle]:
        """Best first: an early needle leaves fewer starts to try, and a rare one has fewer hits."""

        def trials(needle: Needle) -> int:
            return len(self.spread(needle[0])) * (1 + (_MOST_SPREAD >> len(set(needle[1]))))

        return sorted(self.pattern.needles(), key=trials)

    def fit(self, stored: bytes, address: int) -> Shape | None:
        """The shape in which these bytes start with the section, if there is one."""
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
        """A short cut for the search's first choices, which nearly always hold."""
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
        """For bytes that do not fit: each run at its offset in the input, as far as it is found."""
        runs, lengths, at = [], [], 0
        for slack, (size, _, _) in zip(self.slacks, self._runs, strict=False):
            end = at + size
            runs += [stored[at:end].ljust(size, b"\0"), bytes(slack.end - slack.start)]
            lengths.append(next(self._lengths(slack, stored[end : end + 4], address + end))[0])
            at = end + lengths[-1]
        runs.append(stored[at : at + self._runs[-1][0]])
        return b"".join(runs), Shape(self, lengths)

    def _lengths(self, slack: Slack, code: bytes, address: int) -> Iterator[tuple[int, bool]]:
        """Every legal length, likely ones first, each with whether it is an odd choice."""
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
    """The shapes that one output gives to such sections, and where each one starts.

    A site tells where a label is. How far that lies from the start of its section depends on what
    was deleted before it, so the start is looked for: its shape must put the label there."""

    def __init__(
        self, read: Callable[[int, int], bytes], find: Callable[[bytes, int, int], Iterator[int]]
    ) -> None:
        self._read, self._find = read, find
        self.at, self._start = cache(self._fit), cache(self._search)

    def _fit(self, relaxable: RelaxableSection, address: int) -> Shape | None:
        """None if the bytes there are not the section's."""
        return relaxable.fit(self._read(address, len(relaxable.pattern.data)), address)

    def hits(
        self, relaxable: RelaxableSection, needle: Needle, first: int, last: int
    ) -> Iterator[int]:
        """The starts within these bounds that would put the needle on one of its copies."""
        offset, text = needle
        spread = relaxable.spread(offset)
        for found in self._find(text, first + offset - spread[-1], last + offset + len(text)):
            yield from (at for gone in spread if first <= (at := found - offset + gone) <= last)

    def start(
        self, relaxable: RelaxableSection, align: int, offset: int, address: int, likely: int | None
    ) -> int:
        """A start that puts the label at `offset` at `address`, preferably `likely`. If none does,
        the result is as far from `likely` as the label is from where it should be."""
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
