"""Checks that a relaxed sequence is right for every branch into it.

Each low half has been checked with the high half that most likely precedes it. But a compiler may
merge the tails of two sequences for one value, so that the low half can be reached from another
high half too. That is wrong if the linker has rewritten the two high halves differently.
"""

from collections import defaultdict
from collections.abc import Iterator

from linkmodel.arch.operations import Clobber, Here, Jump, Register, Set, Stop
from linkspec.backends.elf.audit.decode.sequences import original, value_key
from linkspec.backends.elf.audit.decode.values import Broken, Unreadable
from linkspec.backends.elf.audit.inputs.pieces import Reference
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.solver import PlacementSolver
from linkspec.backends.elf.audit.tally import Fault, Faults

_MOST_STEPS = 2000


def check_branches_into_sequences(solver: PlacementSolver) -> Faults:
    follows = solver.tracer.cpu.follows
    sequences = [
        (site, trace.reading)
        for site, trace in (solver.sites() if follows else ())
        if trace.reading and trace.reading.steps and site.relocation.type in follows
        if site is trace.reading.steps[1] and solver.agrees(site, trace)
    ]
    relaxed = {_key(reading.steps[0]) for _, reading in sequences if reading.is_rewritten}
    if not relaxed:
        return
    groups: defaultdict[object, _Group] = defaultdict(lambda: _Group(solver))
    kinds = {kind for kind, _, _ in relaxed}
    for site, _ in solver.sites():
        is_wanted = site.relocation.type in kinds and _key(site) in relaxed
        if is_wanted and site.piece not in solver.guessed:
            groups[_key(site)].highs.append(site)
    for low, reading in sequences:
        group = groups.get(_key(reading.steps[0]))
        if group and len(group.highs) > 1 and low.piece not in solver.guessed:
            group.add_low_half(low, reading.steps[0])
    for group in groups.values():
        yield from group.check()


def _key(high: Reference) -> tuple[int, object, int]:
    return high.relocation.type, *value_key(high)


class _Group:
    """The sequences of one kind that build one value."""

    def __init__(self, solver: PlacementSolver) -> None:
        self.solver, self.memory, self.cpu = solver, solver.memory, solver.memory.cpu
        self.highs: list[Reference] = []
        self._lows: dict[tuple[int, int | None], tuple[Reference, Reference]] = {}
        """The low halves that still need a high half, by address and base register. Each is stored
        with the high half that it was checked with."""

    def _span(self, site: Reference) -> tuple[int, int]:
        start, end = (self.solver.address(site.piece, offset) for offset in site.span)
        return start, end

    def add_low_half(self, low: Reference, high: Reference) -> None:
        start, end = self._span(low)
        old, new = original(self.cpu, low), self.cpu.decode(self.memory.read(start, end - start))
        if old and new and (new.base == old.base or new.operations == ()):
            self._lows[start, old.base] = low, high

    def check(self) -> Faults:
        if not self._lows:
            return
        setters: defaultdict[tuple[int, int], list[Reference]] = defaultdict(list)
        for high in self.highs:
            if (register := self._register(high)) is not None:
                setters[self._span(high)[0], register].append(high)
        for (_, register), highs in setters.items():
            for high in highs:
                for state in self._reached(high, register, setters):
                    low, own = self._lows.get(state, (None, high))
                    if low and own is not high and self._differ(high, own):
                        yield self._fault(low, own, high)

    def _register(self, high: Reference) -> int | None:
        old = original(self.cpu, high)
        return old.destination if old else None

    def _reached(
        self, high: Reference, register: int, setters: dict[tuple[int, int], list[Reference]]
    ) -> Iterator[tuple[int, int]]:
        """Follow the control flow from a high half. Yield each address reached, with a register
        that holds the high half's result there."""
        pending = [(self._span(high)[1], register)]
        seen: set[tuple[int, int]] = set()
        while pending and len(seen) < _MOST_STEPS:
            state = pending.pop()
            if state not in seen and setters.get(state, [high]) == [high]:
                seen.add(state)
                yield state
                pending += self._following(*state)

    def _following(self, address: int, register: int) -> Iterator[tuple[int, int]]:
        instruction = self.cpu.decode(self.memory.read(address, self.cpu.longest))
        if instruction is None:
            return
        after = address + instruction.size
        match instruction.operations:
            case [Jump(Here(distance), None)]:
                yield address + distance & self.memory.mask, register
            case [Stop(int(distance))]:
                yield address + distance & self.memory.mask, register
                yield after, register
            case None | [Stop()] | [Jump(link=None)]:
                return
            case [Jump()]:
                if register not in self.cpu.call_clobbers:
                    yield after, register
            case [Set(copy, Register(source))] if source == register:
                yield from ((after, register), (after, copy))
            case operations:
                if instruction.destination != register and operations != (Clobber(register),):
                    yield after, register

    def _differ(self, first: Reference, second: Reference) -> bool:
        try:
            return self._result(first) != self._result(second)
        except (Broken, Unreadable):
            return False  # The site itself is reported.

    def _result(self, high: Reference) -> object:
        fields = self.solver.fields(high.piece)
        if not high.type.is_part:
            return fields.is_rewritten(high)
        return self.solver.tracer.reader.share(fields, high, fields.is_rewritten(high))

    def _fault(self, low: Reference, own: Reference, other: Reference) -> Fault:
        details = (
            f"it completes {describe.site(self.solver, own)}",
            f"but control also comes to it from {describe.site(self.solver, other)}",
            "and the two were not rewritten alike",
        )
        message = describe.site(self.solver, low)
        return Fault("relocation.relaxation", "entered", message, details, str(low))
