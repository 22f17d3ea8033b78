"""Checks the sites that hold too few bits to give their symbol's address, once the layout is known.

A half whose partner is in another piece is read together with that partner. For any other half, and
for a label difference, the right value is computed from the layout and compared with the field.
"""

from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from itertools import groupby

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Base, Effect, Operand
from linkmodel.formats.elf.abi import PF
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.decode.reading import Reading
from linkspec.backends.elf.audit.decode.sequences import original, successors, value_key
from linkspec.backends.elf.audit.decode.tracing import Trace
from linkspec.backends.elf.audit.decode.values import Broken, Unknown, Unreadable, Value
from linkspec.backends.elf.audit.inputs.pieces import Reference, Role
from linkspec.backends.elf.audit.layout.solver import PlacementSolver

_UNPLACED = "part of an address, whose target's place is not certain"
_PAGE = 0x1000


def settle_parts(solver: PlacementSolver) -> None:
    """Replace the trace of each such site by one that says if it is right, wrong or unchecked."""
    parts = {r: t.reading for r, t in solver.sites() if t.reading and t.reading.is_part}
    settled: dict[Reference, Trace] = {}
    terms = (site for site in parts if site.type.effect is not Effect.SET)
    for _, group in groupby(terms, key=lambda site: (site.piece, site.offset)):
        sites = list(group)
        settled |= dict.fromkeys(sites, _sum(solver, sites))
    halves = _Halves(solver, {r: part for r, part in parts.items() if r not in settled})
    for site in halves.parts:
        try:
            settled[site] = halves.judge(site)
        except (Broken, Unreadable) as trouble:
            settled[site] = Trace(trouble=trouble.with_traceback(None))
    for piece in {site.piece: None for site in settled}:
        both = zip(piece.references, solver.traces[piece], strict=True)
        solver.traces[piece] = [settled.get(site, trace) for site, trace in both]


def _address(solver: PlacementSolver, site: Reference) -> Value | None:
    """The address of the site's symbol, if the layout gives it."""
    definition, goal = site.target.definition, site.goal
    if goal is None:
        is_zero = definition.kind is Kind.UNDEFINED and site.target.is_constant
        is_fixed = definition.kind is Kind.ABSOLUTE or (is_zero and site.type.base is Base.ZERO)
        return Value(definition.value) if is_fixed else None
    if goal not in solver.places or site.is_to_ifunc:
        return None
    terms = solver.memory.tls_block.terms if goal.is_thread_local else solver.memory.here
    return Value(solver.address(goal, site.distance), terms)


def _is_sure(solver: PlacementSolver, site: Reference) -> bool:
    """Whether the goal's place is beyond doubt. A merged string may have other copies."""
    goal = site.goal
    return goal is None or (goal not in solver.guessed and goal.role is not Role.ENTRY)


def _sum(solver: PlacementSolver, sites: list[Reference]) -> Trace:
    """Check the sites that add to and subtract from one field."""
    first = sites[0]
    assert first.piece.section
    row, start = first.type, first.relocation.offset
    old = first.piece.section.data[start : start + row.size]
    total = Value(row.decode(old))
    for site in sites:
        effect, goal = site.type.effect, site.goal
        if (address := _address(solver, site)) is None:
            return Trace(trouble=Unreadable(_UNPLACED))
        address = address.shifted(site.relocation.addend)
        sign = -1 if effect is Effect.SUBTRACT else 1
        total = address if effect is Effect.START else total.plus(address, sign)
    if total.terms or any(site.type.width != row.width for site in sites):
        return Trace(trouble=Unreadable("a sum of symbols that is not a difference of two labels"))
    place = solver.address(first.piece, first.offset)
    if place in solver.memory.patches:
        return Trace(trouble=Broken("relocation.dynamic-is-valid", "is patched by the loader"))
    holds = row.decode(solver.memory.read(place, row.size))
    wanted = total.number % (1 << row.width)
    if holds == wanted:
        return Trace()
    # A distance within one section is the same wherever that lies.
    is_inside = all(site.goal is goal and site.goal and site.goal.size for site in sites)
    is_fixed = is_inside and goal and not goal.relaxable
    if not (is_fixed or all(_is_sure(solver, site) for site in sites)):
        return Trace(trouble=Unreadable(_UNPLACED))
    return Trace(trouble=Broken("", f"holds {holds:#x}, and its labels add up to {wanted:#x}"))


def _share(site: Reference, place: int, value: int) -> Value:
    """The part of the relocation's value that the site's field holds."""
    row = site.type
    return Value(row.origin(place, 0)).shifted(row.decode(row.encode(value)))


def _is_gone(part: Reading) -> bool:
    """Whether the linker deleted this high half, so that its register is no longer set."""
    return any(unknown is Unknown.REGISTER for unknown, _, _ in part.value.terms)


class _Halves:
    def __init__(self, solver: PlacementSolver, parts: dict[Reference, Reading]) -> None:
        self.solver, self.parts, self.cpu = solver, parts, solver.tracer.cpu
        self._by_value: defaultdict[object, list[tuple[int, Reference]]] = defaultdict(list)
        """For each target, value and type: the first half, and the first in another piece."""
        for number, site in enumerate(parts):
            firsts = self._by_value[site.target, value_key(site), site.relocation.type]
            if len(firsts) < 2 and not (firsts and firsts[0][1].piece is site.piece):
                firsts.append((number, site))
        self._right: dict[tuple[object, ...], set[Value]] | None = None

    def judge(self, site: Reference) -> Trace:
        part = self.parts[site]
        if _is_gone(part):
            return Trace()  # If a low half still needs it, that one is wrong.
        self._check_high_half_is_there(site)
        if pair := self._pair(site):
            return self._with_partner(*pair)
        row, wanted = site.type, self._operand(site)
        if wanted is None or not _is_sure(self.solver, site):
            if part.value in (known := self._known(site)):
                return Trace()
            if known and site.goal and site.goal.role is Role.NAME:
                raise Broken("", "does not hold what other sites for its symbol hold")
        place = self.solver.address(site.piece, site.offset)
        if wanted is None:
            if row.operand is Operand.GOT_SLOT and row.is_page_offset:
                return self._with_some_slot(site)
            if self._is_weak_zero(site, place):
                return Trace()
            return self._with_its_stub(site, place)
        value = row.compute(wanted.number, site.relocation.addend, place, 0)
        share = _share(site, place, value)
        error = (share.number - part.value.number) & self.solver.memory.mask
        if error or not row.is_aligned(value):
            if not _is_sure(self.solver, site):
                raise Unreadable(_UNPLACED)
            raise Broken("", f"gives {part.value.number:#x} as its share, not {share.number:#x}")
        if not row.fits(signed(value, 8 * self.solver.memory.word_size)):
            raise Broken("relocation.overflow", "holds only the low bits of its value")
        if wanted.terms != part.value.terms and not row.is_page_offset:
            if wanted.terms:
                raise Broken("relocation.moves-with-base", "does not move with the load base")
            raise Broken("relocation.absolute-stays", "moves with the load base")
        return Trace()

    def _is_weak_zero(self, site: Reference, place: int) -> bool:
        """Whether a PC-relative half for an undefined weak symbol gives zero, or its own place."""
        target, row = site.target, site.type
        is_zero = target.definition.kind is Kind.UNDEFINED and target.is_constant
        if not (is_zero and row.operand is Operand.SYMBOL and self.cpu.weak_distance_is_free):
            return False
        origin = Value(row.origin(place, 0), self.solver.memory.here)
        return self.parts[site].value in (Value(0), origin)

    def _with_some_slot(self, site: Reference) -> Trace:
        """Check a lone low half of a GOT slot's address: some page must have a right slot there."""
        solver, memory, low = self.solver, self.solver.memory, self.parts[site].value.number
        fields = solver.fields(site.piece)
        for load in (load for load in memory.image.loads if load.flags & PF.W):
            first = load.vaddr + (low - load.vaddr) % _PAGE
            for slot in range(first, load.vaddr + load.filesz, _PAGE):
                with suppress(Broken):
                    reading = solver.tracer.reader.denoted(fields, site, Value(slot, memory.here))
                    trace = solver.tracer.settle(site, reading)
                    if solver.agrees(site, trace) and not solver.occupancy.within(slot, 1):
                        return trace
        if solver.plan.script.lays_out or (site.goal and not solver.is_certain(site.goal)):
            raise Unreadable(_UNPLACED)
        raise Broken("got.slot", f"gives {low:#x} as its share, where no page has such a slot")

    def _with_its_stub(self, site: Reference, place: int) -> Trace:
        """Check a lone half for an imported function, for which a program uses its PLT entry."""
        tracer, memory, row = self.solver.tracer, self.solver.memory, site.type
        if memory.is_program and site.target.preemptible and row.operand is Operand.SYMBOL:
            for code in memory.find_code(self.cpu.linkage.usual_start):
                value = row.compute(code.start, site.relocation.addend, place, 0)
                error = _share(site, place, value).number - self.parts[site].value.number
                if not error & memory.mask:
                    with suppress(Broken, Unreadable):
                        trace = tracer.settle(site, Reading(Value(code.start, memory.here)))
                        if trace.stub is not None and not trace.trouble:
                            return trace
        raise Unreadable(_UNPLACED)

    def _operand(self, site: Reference) -> Value | None:
        address, goal = _address(self.solver, site), site.goal
        is_own = not site.target.preemptible or (goal and goal.role is Role.COPY)
        if address and is_own and site.type.operand is Operand.TP_OFFSET:
            offset = address.minus(self.solver.memory.thread_pointer)
            return None if offset.terms else offset
        if address and is_own and site.type.operand is Operand.SEGMENT_OFFSET:
            load = goal and self.solver.memory.load_at(self.solver.places[goal])
            return Value(address.number - load.vaddr) if load else None
        return address if is_own and site.type.operand is Operand.SYMBOL else None

    def _check_high_half_is_there(self, low: Reference) -> None:
        """Check that the linker has not deleted the high half that this low half uses.

        A compiler may share one high half among low halves whose addends differ a little."""
        kinds, steps = self.cpu.follows.get(low.relocation.type, ()), low.piece.references
        if not (kinds and (old := original(self.cpu, low))):
            return
        before = bisect_left(steps, low.offset, key=lambda site: site.offset)
        for site in map(steps.__getitem__, range(before - 1, -1, -1)):
            if site.target is low.target and site.relocation.type in kinds and site.window:
                high = original(self.cpu, site)
                if high and high.destination == old.base:
                    start, end = (self.solver.address(low.piece, at) for at in site.window[:2])
                    is_gone = self.cpu.is_padding(self.solver.memory.read(start, end - start))
                    if is_gone and site.type.operand is not Operand.TP_OFFSET:
                        raise Broken("relocation.relaxation", f"needs {site}, which was deleted")
                    return

    def _pair(self, site: Reference) -> tuple[Reference, Reference] | None:
        """The high and low half that this site forms with a site in another piece, if any."""
        follows, later = self.cpu.follows, successors(self.cpu)
        kind = site.relocation.type
        lows = [k for k in later.get(kind, ()) if k not in later] if kind not in follows else []
        highs = [k for k in follows.get(kind, ()) if k not in follows] if kind not in later else []
        keys = ((site.target, value_key(site), other) for other in (*lows, *highs))
        found = (each for key in keys for each in self._by_value.get(key, ()))
        first = min((each for each in found if each[1].piece is not site.piece), default=None)
        if first is None:
            return None
        high, low = (site, first[1]) if lows else (first[1], site)
        return None if low.type.base is Base.GOT_PAGE else (high, low)

    def _with_partner(self, high: Reference, low: Reference) -> Trace:
        solver, reader = self.solver, self.solver.tracer.reader
        value = self.parts[high].value.shifted(self.parts[low].value.number - low.relocation.addend)
        fields = solver.fields(high.piece)
        try:
            reading = reader.denoted(fields, high, reader.anchors.filled_in(value))
            trace = solver.tracer.settle(high, reading._replace(steps=(high, low)))
        except Broken as broken:
            trace = Trace(None, Reading(value, steps=(high, low)), None, broken)
        goal, claim = high.goal, trace.claim
        if goal and claim is not None and goal not in solver.places:
            if not (goal.is_blank and solver.fits(goal, claim)) or solver.clashes(goal, claim):
                raise Unreadable(_UNPLACED)
            solver.vote(goal, claim, high, high)
            solver.put(goal, claim)
        if not solver.agrees(high, trace) and solver.guessed & {high.piece, low.piece}:
            raise Unreadable("half of an address, whose other half's section has no certain place")
        return trace

    def _known(self, site: Reference) -> set[Value]:
        """The values held by sites with the same type, target and addend, in right sequences."""
        solver, reader = self.solver, self.solver.tracer.reader
        if self._right is None:
            self._right = defaultdict(set)
            wanted = {(site.relocation.type, *value_key(site)) for site in self.parts}
            for reference, trace in solver.sites():
                piece, reading = reference.piece, trace.reading
                if reading is None or reading.is_rewritten:
                    continue
                for step in reading.steps:
                    key = (step.relocation.type, *value_key(step))
                    if key in wanted and solver.agrees(reference, trace):
                        fields = solver.fields(piece)
                        self._right[key].add(reader.share(fields, step, fields.is_rewritten(step)))
        return self._right.get((site.relocation.type, *value_key(site)), set())
