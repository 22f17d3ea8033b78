"""Finds the sites of a piece that build one value together, such as a high and a low half.

On RISC-V, a PC-relative low half (`Operand.PAIRED`) names its high half by a label. Other halves do
not name their partners, but all those with the same symbol and addend must agree. So each is paired
with its likeliest partner: the nearest earlier site that sets its base register.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import groupby, pairwise

from linkmodel.arch.code import Cpu
from linkmodel.arch.operations import Instruction
from linkmodel.arch.table import Base, Effect, Operand
from linkspec.backends.elf.audit.inputs.pieces import GOT_SYMBOL, Piece, Reference

Steps = tuple[Reference, ...]
"""The sites of a sequence, from the one with the highest bits to the one that uses the value."""


@cache
def successors(cpu: Cpu) -> dict[int, list[int]]:
    """For each relocation type, the types that may come next in a sequence."""
    later: dict[int, list[int]] = {}
    for kind, earlier in cpu.follows.items():
        for other in earlier:
            later.setdefault(other, []).append(kind)
    return later


def original(cpu: Cpu, reference: Reference) -> Instruction | None:
    """The instruction that holds the field, as the compiler left it."""
    section, window = reference.piece.section, reference.window
    start = window.start if window else reference.relocation.offset
    decode = cpu.decoder(reference.type.state)
    return decode(section.data[start : start + cpu.longest]) if section else None


class _Index:
    """Finds sites by their type, target and addend, and optionally by a register as well."""

    def __init__(self) -> None:
        self._lists: defaultdict[tuple[object, ...], list[Reference]] = defaultdict(list)

    def add(self, site: Reference, register: int | None) -> None:
        key = (site.relocation.type, *value_key(site))
        self._lists[key].append(site)
        self._lists[*key, register].append(site)

    def nearest(
        self, kinds: Iterable[int], key: tuple[object, ...], offset: int, looks_back: bool
    ) -> Reference | None:
        near: list[Reference] = []
        for kind in kinds:
            sites = self._lists.get((kind, *key), ())
            index = bisect_left(sites, offset, key=lambda site: site.offset)
            near += sites[max(index - 1, 0) : index + 1]
        return min(
            near,
            key=lambda site: ((site.offset < offset) != looks_back, abs(site.offset - offset)),
            default=None,
        )


def value_key(site: Reference) -> tuple[object, int]:
    """A key that is equal for the sites that may build the same value."""
    is_descriptor = site.type.operand is Operand.TLS_DESCRIPTOR  # Its call has no addend.
    target = GOT_SYMBOL if site.target.name == GOT_SYMBOL else site.target
    return target, 0 if is_descriptor else site.relocation.addend


class Sequences:
    def __init__(self, cpu: Cpu, piece: Piece) -> None:
        self._cpu, self._later = cpu, successors(cpu)
        self.of: dict[Reference, Steps] = {}
        """The sequence of each site that has partners in this piece."""
        self._setters, self._users, self._closed_users = _Index(), _Index(), _Index()
        self._registers: dict[Reference, tuple[int | None, int | None]] = {}
        """Each site's base register and destination register."""
        self._pair_by_label(piece)
        self._pair_terms(piece)
        for site in piece.references:
            if site.relocation.type in cpu.follows or site.relocation.type in self._later:
                old = original(cpu, site)
                self._registers[site] = (old.base, old.destination) if old else (None, None)
        sites = self._without_closed_pairs(list(self._registers))
        for site in sites:
            base, destination = self._registers[site]
            self._setters.add(site, destination)
            self._users.add(site, base)
        lasts = [site for site in sites if site.relocation.type not in self._later]
        for site in (*lasts, *sites):
            if site not in self.of and (steps := self._through(site)):
                for step in steps:
                    if step.target is site.target:
                        self.of.setdefault(step, steps)

    def _pair_by_label(self, piece: Piece) -> None:
        lows = [site for site in piece.references if site.type.operand is Operand.PAIRED]
        candidates = piece.references if lows else ()
        highs = {r.offset: r for r in candidates if r.type.base is Base.PLACE and r.type.is_part}
        descriptors: dict[Reference, list[Reference]] = {}
        for low in lows:
            if low.goal is piece and not low.relocation.addend and low.distance in highs:
                self.of[low] = highs[low.distance], low
                self.of.setdefault(highs[low.distance], self.of[low])
                if highs[low.distance].type.operand is Operand.TLS_DESCRIPTOR:
                    descriptors.setdefault(highs[low.distance], []).append(low)
        for high, rest in descriptors.items():  # These form one sequence, with the call last.
            steps = high, *sorted(rest, key=lambda step: not step.type.size)
            self.of |= dict.fromkeys(steps, steps)

    def _pair_terms(self, piece: Piece) -> None:
        """Pair the terms of `A - B`, if B is in this piece and the field is wide enough."""
        terms = (site for site in piece.references if site.type.effect is not Effect.SET)
        for _, group in groupby(terms, key=lambda site: site.offset):
            match list(group):
                case [plus, minus] if minus.goal is piece and plus.goal and plus.type.width >= 32:
                    signs = [site.type.effect is Effect.SUBTRACT for site in (plus, minus)]
                    is_plain = not plus.target.preemptible and plus.type.size == minus.type.size
                    if signs == [False, True] and is_plain:
                        self.of[plus] = self.of[minus] = plus, minus

    def _without_closed_pairs(self, sites: list[Reference]) -> list[Reference]:
        """Pair off each high half whose register the next instruction, its low half, overwrites.

        No other site can use such a high half. Returns the remaining sites."""
        follows = self._cpu.follows
        for high, low in pairwise(sites):
            kind, register = high.relocation.type, self._registers[high][1]
            is_next = low.offset == high.offset + high.type.size and high.type.immediate
            is_pair = kind not in follows and low.relocation.type not in self._later
            if (
                is_next
                and is_pair
                and kind in follows.get(low.relocation.type, ())
                and value_key(high) == value_key(low)
                and self._registers[low] == (register, register)
            ):
                self.of[high] = self.of[low] = high, low
                self._closed_users.add(low, register)
        return [site for site in sites if site not in self.of]

    def _through(self, site: Reference) -> Steps | None:
        """The likeliest whole sequence that includes this site, or None if a step is missing."""
        steps = [site]
        while kinds := self._cpu.follows.get(steps[0].relocation.type):
            first = steps[0]
            key = (GOT_SYMBOL, 0) if first.type.base is Base.GOT_PAGE else value_key(first)
            keys = (*key, self._registers[first][0]), key
            found = (self._setters.nearest(kinds, k, first.offset, True) for k in keys)
            if (earlier := next(filter(None, found), None)) is None:
                return None
            steps.insert(0, earlier)
        while later_kinds := self._later.get(steps[-1].relocation.type):
            last = steps[-1]
            key = value_key(last)
            same = (*key, self._registers[last][1])
            # As a last resort, assume that a branch leads to the low half of a closed pair.
            tries = (self._users, same), (self._users, key), (self._closed_users, same)
            found = (index.nearest(later_kinds, k, last.offset, False) for index, k in tries)
            if (later := next(filter(None, found), None)) is None:
                return None
            steps.append(later)
        return tuple(steps)
