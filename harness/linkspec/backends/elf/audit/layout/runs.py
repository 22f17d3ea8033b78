"""Checks sections that must be contiguous: init arrays, `__start_` sets, `.init` and `.fini`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from linkmodel.formats.elf.abi import DT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import align_up
from linkmodel.link.resolve.init_arrays import must_follow, spelt_differently
from linkmodel.link.resolve.linker_defined import bounded_section
from linkmodel.link.resolve.section_order import movable_constructors
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.backends.elf.audit.inputs.inventory import ARRAY_TAGS, Inventory
from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.backends.elf.audit.layout.describe import placed_by
from linkspec.backends.elf.audit.layout.solver import PlacementSolver
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.recover.pattern import Span

# The start files supply the two ends of each of these, and rely on link order to join them.
_JOINED = (".init", ".fini", ".tm_clone_table")
_ORDER, _SET = "layout.init-order", "layout.start-stop"


@dataclass(frozen=True, eq=False)
class Run:
    """Pieces that must lie next to each other in the output."""

    rule: str
    name: str
    pieces: list[Piece]
    ordered: list[Piece]
    """The pieces whose order is prescribed."""
    start: Piece | None = None
    end: Piece | None = None
    """The linker-defined symbols that enclose the run, if anything refers to them."""
    tags: tuple[DT, DT] | None = None
    is_exact: bool = True
    """False if the output's run may have other pieces too."""

    def tagged(self, solver: PlacementSolver) -> Span | None:
        tags = solver.memory.image.tags
        if self.tags is None or self.tags[0] not in tags:
            return None
        return tags[self.tags[0]], tags[self.tags[0]] + tags.get(self.tags[1], 0)

    @cached_property
    def _earlier(self) -> dict[Piece, Piece | None]:
        """For each ordered piece, the last before it that is not empty."""
        earlier: dict[Piece, Piece | None] = {}
        last = None
        for piece in self.ordered:
            earlier[piece], last = last, piece if piece.size else last
        return earlier

    def span_of(self, piece: Piece, solver: PlacementSolver) -> Span | None:
        """The range in which a piece must lie, once the piece before it is placed."""
        if len(self.ordered) < len(self.pieces):
            return None
        earlier = self._earlier[piece]
        if earlier and earlier in solver.places:
            start = solver.end(earlier)
        elif not earlier and (span := self.span(solver)):
            start = span[0]
        else:
            return None
        return start, align_up(start, piece.align) + piece.size

    def span(self, solver: PlacementSolver) -> Span | None:
        if self.start in solver.places and self.end in solver.places and self.start and self.end:
            return solver.places[self.start], solver.places[self.end]
        return self.tagged(solver)


def runs_of(inventory: Inventory) -> Iterator[Run]:
    plan, names = inventory.plan, inventory.names
    for array, tags in ARRAY_TAGS.items():
        sections = inventory.arrays[array]
        ordered = [piece for s in sections if s.size and (piece := inventory.whole(s))]
        words = [word for s in sections for word in inventory.words.get(s, ())]
        start, end = (names.get(f"__{array}_array_{bound}") for bound in ("start", "end"))
        pieces = ordered + words
        if unordered := spelt_differently(sections):
            ordered = [piece for piece in ordered if piece.section not in unordered]
        if plan.command.requests or plan.command.sort_section != "none":
            may_move = movable_constructors(plan)
            ordered = [p for p in ordered if not (p.section and may_move(p.section))]
        if len(ordered) + len(words) < len(pieces):
            pieces.sort(key=lambda piece: piece not in ordered)
        yield Run(_ORDER, f"the {array} array", pieces, ordered, start, end, tags)
    wanted = {*_JOINED, *map(bounded_section, names)}
    named: defaultdict[str, list[Section]] = defaultdict(list)
    for section in (s for file in plan.objects for s in file.sections if s.name in wanted):
        if section.is_loaded and section not in plan.discarded:
            named[section.name].append(section)
    for name, sections in named.items():
        pieces = list(filter(None, map(inventory.whole, sections)))
        is_exact = len(pieces) == len(sections)
        if name in _JOINED:
            yield Run(_ORDER, name, pieces, pieces, is_exact=is_exact)
        else:
            start, end = names.get(f"__start_{name}"), names.get(f"__stop_{name}")
            yield Run(_SET, f"the set {name}", pieces, [], start, end, is_exact=is_exact)


def check_run(run: Run, solver: PlacementSolver) -> Faults:
    places = solver.places
    if any(piece.size and not solver.is_certain(piece) for piece in run.pieces):
        yield from _check_room(run, solver)
        return
    laid = sorted((p for p in run.pieces if p in places), key=lambda p: (places[p], p.size))
    align = max((piece.align for piece in run.pieces), default=1)
    if fault := next(_check_order(run, laid, align, solver), None):
        yield fault
    elif filled := [piece for piece in laid if piece.size]:
        yield from _check_bounds(run, (places[filled[0]], solver.end(filled[-1])), align, solver)
    else:
        yield from _check_room(run, solver)


def _check_order(run: Run, laid: list[Piece], align: int, solver: PlacementSolver) -> Faults:
    """`laid` has the placed pieces in order of address."""
    places = solver.places
    for first, second in pairwise(piece for piece in run.ordered if piece in places):
        if solver.end(first) > places[second]:
            message = f"in {run.name}, {second} does not come after {first}"
            yield Fault(run.rule, run.name, message, placed_by(solver, first, second))
    if run.tags:
        for first, second in pairwise(run.pieces[len(run.ordered) :]):
            is_told_apart = _callees(first) != _callees(second)
            if first.section is second.section and is_told_apart and places[first] < places[second]:
                message = f"in {run.name}, the entries of {first.section} were not turned round"
                yield Fault(run.rule, run.name, message)
        for first, second in pairwise(laid):
            low, high = first.section, second.section
            if low and high and must_follow(low, high):
                message = f"in {run.name}, {first} comes before {second}, against their priorities"
                yield Fault(run.rule, run.name, message)
    for first, second in pairwise(laid):
        end = solver.end(first)
        if run.name in (".init", ".fini"):
            gap = solver.memory.read(end, min(max(places[second] - end, 0), 1 << 16))
            is_joined = solver.tracer.cpu.is_padding(gap)
        else:
            is_joined = places[second] <= align_up(end, align)
        if run.is_exact and not is_joined:
            message = f"in {run.name}, something else lies between {first} and {second}"
            yield Fault(run.rule, run.name, message, placed_by(solver, first, second))


def _callees(word: Piece) -> list[tuple[ResolvedSymbol, int]]:
    return [(site.target, site.relocation.addend) for site in word.references]


def _check_bounds(run: Run, span: Span, align: int, solver: PlacementSolver) -> Faults:
    start, end = span
    where = f"{run.name} lies at {start:#x}..{end:#x}"
    if run.tags and solver.memory.image.dynamic and run.tagged(solver) != span:
        names = " and ".join(f"DT_{tag.name}" for tag in run.tags)
        yield Fault(run.rule, run.name, f"{where}, but {names} do not say so")
    slack = 0 if run.rule == _ORDER else align_up(end, align) - end
    for name, wanted, outwards, allowed in ((run.start, start, -1, 0), (run.end, end, 1, slack)):
        if name and solver.is_certain(name):
            beyond = (solver.places[name] - wanted) * outwards
            has_empty = any(not piece.size and piece.align > 1 for piece in run.pieces)
            if beyond < 0 or (run.is_exact and beyond > (allowed if has_empty else 0)):
                message = f"{where}, but {name} is {solver.places[name]:#x}"
                yield Fault(run.rule, run.name, message, placed_by(solver, name))


def _check_room(run: Run, solver: PlacementSolver) -> Faults:
    """Check only the run's total size. This is for when its pieces' places are not certain."""
    least = sum(piece.least_size for piece in run.pieces)
    most = sum(p.size for p in run.pieces) + sum(p.align - 1 for p in run.pieces[1:])
    if run.tags and least and solver.memory.image.dynamic and not run.tagged(solver):
        yield Fault(run.rule, run.name, f"there is no DT_{run.tags[0].name} for {run.name}")
    if solver.guessed & {run.start, run.end}:
        return
    for start, end in filter(None, dict.fromkeys((run.span(solver), run.tagged(solver)))):
        if end - start < least or (run.is_exact and end - start > most):
            message = f"{run.name} has {least} bytes, but its bounds are {start:#x}..{end:#x}"
            bounds = filter(None, (run.start, run.end))
            yield Fault(run.rule, run.name, message, placed_by(solver, *bounds))
