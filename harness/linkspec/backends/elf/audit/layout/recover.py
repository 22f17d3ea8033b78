"""Recovers the layout: from what is certain, to what is likely, to what is only possible.

1. Follow references out from the headers. A piece goes where it is voted to be, if it fits.
2. Where votes disagree, move a piece if another place explains the output with fewer faults.
3. Search for the pieces that nothing has led to, and place those that have one faultless place.
4. Place those that have no faultless place, but one that is clearly the least bad.
5. Guess among equal places. Nothing that rests on a guess is ever blamed on the linker.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice

from linkmodel.arch.table import Operand
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.tracing import SiteTracer
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.inputs.inventory import Inventory
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference, Role
from linkspec.backends.elf.audit.layout.frames import Frames
from linkspec.backends.elf.audit.layout.runs import runs_of
from linkspec.backends.elf.audit.layout.search import Finder, TooCostly
from linkspec.backends.elf.audit.layout.seeds import seed_from_headers
from linkspec.backends.elf.audit.layout.solver import TELLING_BYTES, PlacementSolver

_MOST_ROUNDS = 24
_PAIRS = (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS, Operand.TLS_DESCRIPTOR)


class Recovery:
    def __init__(self, plan: Plan, memory: LoadedImage) -> None:
        self.plan, self.memory = plan, memory
        self.inventory = Inventory(plan)
        self.solver = PlacementSolver(plan, SiteTracer(plan, memory))
        self.hints = Hints(memory.image)
        self.finder = Finder(self.solver, len(self.inventory.sections))
        self.frames = Frames(self.inventory, self.solver)
        scripted = plan.script.homes.keys()  # A script orders and bounds these as it likes.
        runs = runs_of(self.inventory)
        self.runs = [run for run in runs if scripted.isdisjoint(p.section for p in run.pieces)]
        self.absent: set[Piece] = set()
        """Pieces for which a whole search found no place that would do."""
        self.slots: dict[int, Reference] = {}
        self.plt_slots: dict[int, Reference] = {}
        """The GOT words that right sites use, each with one such site."""
        self._found: dict[Piece, list[int]] = {}
        self._run_of = {piece: run for run in self.runs for piece in run.pieces}

        seed_from_headers(self.inventory, self.solver)
        self._settle()
        self._reserve_slots()
        for _ in range(_MOST_ROUNDS):
            if not (self._each_lost(self._only_place) or self._each_lost(self._least_bad_place)):
                break
            self._settle()
        self.solver.is_guessing = True
        self._each_lost(self._any_place)
        self.frames.place()
        self._follow_votes()
        self._reserve_slots()

    def _settle(self) -> None:
        for _ in range(_MOST_ROUNDS):
            self._follow_votes()
            if not self._mend():
                self.frames.place()
                if not self.solver.pending:
                    return

    def _follow_votes(self) -> None:
        solver = self.solver
        while solver.pending:
            piece, address = solver.pending.popleft()
            is_free = piece not in solver.places and piece.role is not Role.COPY
            if is_free and address in solver.votes[piece] and solver.fits(piece, address):
                solver.put(piece, address)

    def _mend(self) -> bool:
        solver = self.solver
        suspects = dict(solver.troubled)
        for goal, votes in solver.votes.items():
            place = solver.places.get(goal)
            if len(votes) == 1 and place in votes:
                continue
            for address in votes.keys() - {place}:
                sites = (voter for voter in votes[address] if isinstance(voter, Reference))
                suspects |= dict.fromkeys((goal, *(site.piece for site in sites)))
        self.finder.refresh()
        has_moved = False
        for piece in suspects:
            if piece in solver.places and piece.role not in (Role.TABLE, Role.COPY, Role.FRAME):
                with suppress(TooCostly):
                    has_moved |= self._move(piece)
        return has_moved

    def _move(self, piece: Piece) -> bool:
        solver, place = self.solver, self.solver.places[piece]
        voted = solver.best_voted(piece)
        candidates: Iterator[int] = (at for at in voted if solver.fits(piece, at))
        if piece.role is Role.SECTION and not piece.is_blank:
            near = self.finder.within(piece, [(place - piece.size, place + 2 * piece.size)])
            candidates = chain(candidates, near, self.finder.free(piece))
        best, least = place, None
        with suppress(TooCostly):
            for candidate in (address for address in candidates if address != place):
                if least is None:
                    self.finder.spend(len(piece.references))
                    least = solver.cost(piece, place)
                cost = solver.cost(piece, candidate, least)
                if cost < least:
                    best, least = candidate, cost
        if best != place:
            solver.lift(piece)
            solver.put(piece, best)
            self._follow_votes()
        return best != place

    def _each_lost(self, choose: Callable[[Piece], int | None]) -> bool:
        """Place what `choose` finds a place for, those with most fixed bytes first."""
        solver = self.solver
        lost = [p for p in self.inventory.live if p not in solver.places and self.is_sought(p)]
        self.finder.refresh()
        has_placed = False
        for piece in sorted(lost, key=lambda piece: -piece.pattern.weight):
            with suppress(TooCostly):
                if piece not in solver.places and (address := choose(piece)) is not None:
                    solver.put(piece, address)
                    self._follow_votes()
                    has_placed = True
        return has_placed

    def is_sought(self, piece: Piece) -> bool:
        """The exception table of a folded function may be dropped."""
        is_table = piece.section and piece.section.name.startswith(".gcc_except_table")
        return not piece.is_blank and not (is_table and self.plan.command.icf != "none")

    def _searches(self, piece: Piece, if_right: bool) -> Iterator[Iterator[int]]:
        """The piece's own array or set first, where it has one."""
        if run := self._run_of.get(piece):
            for span in filter(None, (run.span_of(piece, self.solver), run.span(self.solver))):
                yield self.finder.within(piece, [span])
        yield self.finder.free(piece, if_right)

    def _faultless(self, piece: Piece, most: int) -> list[int]:
        def is_faultless(address: int) -> bool:
            return not self.solver.cost(piece, address, limit=1)

        found = list(filter(is_faultless, self._found.get(piece, ())))
        if len(found) >= most and piece not in self._run_of:
            return found
        for search in self._searches(piece, if_right=True):
            if found := list(islice(filter(is_faultless, search), most)):
                break
        self._found[piece] = found
        return found

    def _only_place(self, piece: Piece) -> int | None:
        found = self._faultless(piece, 2)
        return found[0] if len(found) == 1 else None

    def _any_place(self, piece: Piece) -> int | None:
        return next(iter(self._faultless(piece, 1)), None)

    def _least_bad_place(self, piece: Piece) -> int | None:
        solver = self.solver
        if piece in self.absent or self._faultless(piece, 1):
            return None
        is_telling = piece.pattern.weight >= TELLING_BYTES
        searches = list(self._searches(piece, if_right=False))
        if is_telling:
            searches.append(self.finder.anywhere(piece))
        for search in searches:
            costs = []
            for address in search:
                if all(is_telling and other.is_blank for other in solver.clashes(piece, address)):
                    self.finder.spend(len(piece.references))
                    costs.append((solver.cost(piece, address), address))
            costs.sort()
            if costs and (is_telling or len(costs) == 1 or costs[0][0] < costs[1][0]):
                return costs[0][1]
            if costs:
                break
        self.absent.add(piece)
        return None

    def _reserve_slots(self) -> None:
        solver, size = self.solver, self.plan.arch.word_size
        for reference, trace in solver.indirect_sites():
            reading = trace.reading
            if reading is None or (reading.slot is None and trace.stub is None):
                continue
            if reference.piece in solver.guessed or not solver.agrees(reference, trace):
                continue
            stub = solver.tracer.stub_at(trace.stub)
            words = [(stub.slot, self.plt_slots)] if stub else []
            if reading.slot is not None:
                is_pair = reference.type.operand in _PAIRS and not reading.is_rewritten
                words += [(reading.slot + n * size, self.slots) for n in range(1 + is_pair)]
            for word, table in words:
                if word not in self.slots and word not in self.plt_slots:
                    piece = Piece(Role.TABLE, f"the GOT slot of {reference.target.name}", size)
                    solver.put(piece, word)
                    solver.vote(piece, word, reference, word)
                table.setdefault(word, reference)
