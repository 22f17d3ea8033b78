"""Recovers whatever the bulk check has left of the layout, using the surest evidence first.

1. Follow references outwards from the headers. A piece goes where they say, if its bytes fit.
2. Where references disagree, move a piece if another place explains the output with fewer faults.
3. Search for the pieces that nothing refers to, and place those that have one faultless place.
4. Place the pieces that have no faultless place, if one place has clearly the fewest faults.
5. Guess among equally good places. The linker is never blamed for anything that rests on a guess.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, islice

import numpy as np

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import Relocation, align_up
from linkmodel.formats.elf.tables import Numbers, Relocations, wrapped
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.tracing import SiteTracer
from linkspec.backends.elf.audit.decode.values import Unreadable
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.inputs.confirmed import Confirmed, Doubts
from linkspec.backends.elf.audit.inputs.inventory import Arrays, Inventory
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference, Role
from linkspec.backends.elf.audit.layout.frames import Frames
from linkspec.backends.elf.audit.layout.runs import runs_of
from linkspec.backends.elf.audit.layout.search import Finder, TooCostly
from linkspec.backends.elf.audit.layout.seeds import Seed, seed_from_headers
from linkspec.backends.elf.audit.layout.solver import (
    TELLING_BYTES,
    PlacementSolver,
    needed_permissions,
)
from linkspec.backends.elf.audit.result import FrameColumns

_MOST_ROUNDS = 24
_MOST_PLACES = 256
_FEW_SECTIONS = 32
"""With at most so many sections, there is time to rank the equally good places of each."""
_UNMOVED = (Role.TABLE, Role.COPY, Role.FRAME)
_PAIRS = (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS, Operand.TLS_DESCRIPTOR)

Voting = Callable[[PlacementSolver], None]
"""Votes for places on behalf of one of the output's tables, given what has been placed so far."""


class Recovery:
    def __init__(
        self,
        plan: Plan,
        memory: LoadedImage,
        seeds: list[Seed],
        arrays: Arrays,
        confirmed: Confirmed | None,
        guide: "Callable[[Recovery], None] | None" = None,
        vote: Voting | None = None,
    ) -> None:
        """Recover the layout. `guide` places the pieces whose addresses a linker script gives."""
        self._vote = vote or (lambda solver: None)
        self.plan, self.memory, self.confirmed = plan, memory, confirmed
        self.inventory = Inventory(plan, arrays, confirmed)
        self.solver = PlacementSolver(self.inventory, SiteTracer(plan, memory))
        self.hints = Hints(memory.image)
        self.patches: Sequence[Relocation] = memory.relocations
        """The dynamic relocations, less those that settled sites account for."""
        if confirmed:
            self.patches = Relocations(memory.relocation_table[confirmed.unexplained])
        self.finder = Finder(self.solver, self.patches)
        self.frames = Frames(self.inventory, self.solver)
        scripted = plan.script.homes.keys()  # A script decides the order and bounds of these.
        runs = runs_of(self.inventory)
        self.runs = [run for run in runs if scripted.isdisjoint(p.section for p in run.pieces)]
        self.absent: set[Piece] = set()
        """The pieces for which a complete search found no acceptable place."""
        self.slots: dict[int, Reference] = {}
        self.plt_slots: dict[int, Reference] = {}
        """The GOT slots that right sites use, directly or through the PLT, each with one site."""
        self._found: dict[object, list[int]] = {}
        self._searches_left: dict[object, Iterator[int]] = {}
        """The results and unfinished searches are shared by the pieces that nothing tells apart."""
        self._kind = cache(self._kind_of)
        self._run_of = {piece: run for run in self.runs for piece in run.pieces}
        self._given_up: set[Piece] = set()
        self._has_few_sections = not confirmed and len(self.inventory.sections) <= _FEW_SECTIONS
        self._lookalikes = set(confirmed.lookalikes() if confirmed else ())

        seed_from_headers(self.solver, seeds)
        fixed = dict.fromkeys(reference.piece for reference in self.inventory.site_numbers)
        for piece in (piece for piece in fixed if piece not in self.solver.guessed):
            self.solver.cast_votes(piece)
        self._settle()
        self._reserve_slots()
        for _ in range(_MOST_ROUNDS):
            if guide:
                guide(self)
                self._settle()
            if not (
                self._place_remaining(self._only_place)
                or self._place_remaining(self._least_bad_place)
            ):
                break
            self._settle()
        self._complete_arrays()
        self.solver.is_guessing = True
        for piece in (piece for piece in fixed if piece in self.solver.guessed):
            self.solver.cast_votes(piece)
        self._follow_votes()
        self._place_remaining(self._any_place)
        self._vote(self.solver)
        self._count_lookalikes()
        self.frames.place()
        self._follow_votes()
        self._reserve_slots()

    def doubts(self) -> Doubts:
        """The ways in which this result contradicts the bulk check's."""
        solver, numbers = self.solver, self.inventory.site_numbers
        disagreeing = solver.disagreeing_sites()
        wrong = [site for site, t in disagreeing if not isinstance(t.trouble, Unreadable)]
        clashing = [p for p in solver.troubled if p in solver.places]
        clashing = [piece for piece in clashing if solver.clashes(piece, solver.places[piece])]
        voted = (p for p, votes in solver.votes.items() if votes.keys() - {solver.places.get(p)})
        lost = (p for p in self.inventory.live if p not in solver.places and self.is_sought(p))
        troubled = (*clashing, *lost, *(site.piece for site in wrong))
        return Doubts(
            sites=[numbers[site] for site, _ in disagreeing if site in numbers],
            wrong_sites=[numbers[site] for site in wrong if site in numbers],
            units=[piece.unit for piece in (*clashing, *voted) if piece.unit is not None],
            sections=[p.section for p in troubled if p.section and p.role is Role.SECTION],
        )

    @cached_property
    def certain_sections(self) -> tuple[Numbers, Numbers, Numbers]:
        """The numbers, starts and ends of the sections whose places are certain."""
        solver, number_of = self.solver, self.plan.inputs.number_of
        sections = self.inventory.sections.items()
        rows = (
            (number_of[section], *solver.occupancy.spans[piece])
            for section, piece in sections
            if solver.is_certain(piece)
        )
        found = wrapped(chain.from_iterable(rows)).reshape(-1, 3).T
        if confirmed := self.confirmed:
            units = confirmed.certain_sections
            start = confirmed.address[units]
            fixed = confirmed.units.section[units], start, start + confirmed.size[units]
            found = np.concatenate((found, fixed), axis=1)
        return found[0], found[1], found[2]

    @cached_property
    def certain_fdes(self) -> FrameColumns:
        solver, number_of = self.solver, self.plan.inputs.number_of
        rows = (
            (solver.places[fde], function, number_of[fde.section], fde.offset)
            for unwinding in self.inventory.unwindings
            if solver.is_certain(fde := unwinding.fde) and fde.section
            if (function := self.frames.function_address(unwinding)) is not None
        )
        found = wrapped(chain.from_iterable(rows)).reshape(-1, 4).T
        if self.confirmed:
            found = np.concatenate((self.confirmed.certain_fdes(), found), axis=1)
        return FrameColumns(*found)

    def uncertain_sections(self) -> list[Section]:
        """The inputs' loadable sections, live or not, that have no certain place."""
        is_uncertain = self.plan.inputs.is_loaded.copy()
        is_uncertain[self.certain_sections[0]] = False
        return self.plan.inputs.listed(np.flatnonzero(is_uncertain))

    def _settle(self) -> None:
        for _ in range(_MOST_ROUNDS):
            self._follow_votes()
            if not self._move_suspects():
                self.frames.place()
                self._vote(self.solver)
                if not self.solver.pending:
                    return

    def _follow_votes(self) -> None:
        solver = self.solver
        while solver.pending:
            piece, address = solver.pending.popleft()
            is_free = piece not in solver.places and piece.role is not Role.COPY
            if is_free and address in solver.votes[piece] and solver.fits(piece, address):
                solver.put(piece, address)

    def _move_suspects(self) -> bool:
        """Move the pieces involved in a fault to better places. Return whether any moved."""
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
            if piece in solver.places and piece.unit is None and piece.role not in _UNMOVED:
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

    def _place_remaining(self, choose: Callable[[Piece], int | None]) -> bool:
        """Place each unplaced piece where `choose` says, the most distinctive first."""
        solver = self.solver
        lost = [p for p in self.inventory.live if p not in solver.places and self.is_sought(p)]
        self.finder.refresh()
        has_placed = False
        for piece in sorted(lost, key=lambda piece: -piece.pattern.weight):
            try:
                address = None if piece in solver.places else choose(piece)
            except TooCostly:
                self._given_up.add(piece)
                continue
            if address is not None:
                solver.put(piece, address)
                if solver.is_guessing and self._has_few_sections:
                    # Its FDE shows which of the identical exception tables is its own.
                    self.frames.place()
                self._follow_votes()
                has_placed = True
        return has_placed

    def _complete_arrays(self) -> None:
        """Look between an init or fini array's bounds for its parts whose search was given up.

        They can only be there, and this ensures that a wrong one is reported."""
        solver = self.solver
        lost = [(r, p) for r in self.runs if r.tags for p in r.pieces if p in self._given_up]
        for run, piece in lost:
            span = run.span_of(piece, solver) or run.span(solver)
            if piece in solver.places or span is None:
                continue
            places = range(align_up(span[0], piece.align), span[1] - piece.size + 1, piece.align)
            free = (at for at in places[:_MOST_PLACES] if not solver.clashes(piece, at))
            costs = [(solver.cost(piece, at), at) for at in free if solver.fits(piece, at)]
            is_exhaustive = not places[_MOST_PLACES:]
            if costs and (is_exhaustive or not min(costs)[0]):
                solver.put(piece, min(costs)[1])
                self._follow_votes()
            elif is_exhaustive:
                self.absent.add(piece)
        if lost:
            self._settle()

    def _count_lookalikes(self) -> None:
        """Blame a section if its group of identical sections has fewer good places than members.

        The output is then wrong, though it is not known for which member of the group."""
        solver = self.solver
        uncertain = [p for p in self.inventory.sections.values() if not solver.is_certain(p)]
        lost = [p for p in uncertain if p not in solver.places and p not in self.absent]
        lost = [piece for piece in lost if piece.pattern.weight and not piece.relaxable]
        if not lost or self.plan.command.icf != "none":
            return

        def needs(piece: Piece) -> tuple[object, bool]:
            """What a place must hold, and whether the sites count: they do if goals are certain."""
            if all(solver.is_certain(site.goal) for site in piece.references if site.goal):
                return self._likeness(piece), True
            return (piece.pattern.data, piece.pattern.mask, needed_permissions(piece)), False

        wanted = Counter(map(needs, uncertain))
        self.finder.refresh()
        for piece in lost:
            _, has_known_sites = key = needs(piece)
            if (count := wanted.pop(key, 0)) < 2:
                continue
            with suppress(TooCostly):
                places = self.finder.in_gaps(piece)
                if has_known_sites:
                    places = (at for at in places if solver.holds_at(piece, at))
                if len(list(islice(places, count))) < count:
                    self._blame(piece, has_known_sites)

    def _blame(self, piece: Piece, has_known_sites: bool) -> None:
        """Put the piece where only its sites are wrong, or else mark it as absent."""
        solver = self.solver
        unused = (at for at in self.finder.in_gaps(piece) if not solver.clashes(piece, at))
        if not has_known_sites or (address := next(unused, None)) is None:
            self.absent.add(piece)
        else:
            solver.put(piece, address)
            solver.guessed.discard(piece)

    def is_sought(self, piece: Piece) -> bool:
        """Whether the piece must be searched for. It need not be if it is blank, or if ICF may have
        dropped it because it describes a folded function, as an exception table does."""
        section = piece.section
        if piece.is_blank or section is None or self.plan.command.icf == "none":
            return not piece.is_blank
        if section.flags & SHF.LINK_ORDER and section in self.plan.live:
            described = self.plan.live[section].sections[section.link : section.link + 1]
            return all(self._copies[each.data] < 2 for each in described)
        return not section.name.startswith(".gcc_except_table")

    @cached_property
    def _copies(self) -> Counter[bytes]:
        """How many live sections have these bytes, and so might be folded into one."""
        return Counter(section.data for section in self.plan.live if section.is_loaded)

    def _searches(self, piece: Piece, if_right: bool) -> Iterator[Iterator[int]]:
        """The searches to try in turn, starting within the piece's init array or `__start_` set."""
        if run := self._run_of.get(piece):
            for span in filter(None, (run.span_of(piece, self.solver), run.span(self.solver))):
                yield self.finder.within(piece, [span])
        if if_right:
            yield iter(self.finder.by_operand(piece))
        yield self.finder.free(piece, if_right)

    def _faultless(self, piece: Piece, most: int) -> list[int]:
        """Up to `most` places at which nothing would be wrong with the piece."""

        def is_faultless(address: int) -> bool:
            return not self.solver.cost(piece, address, limit=1)

        found = list(filter(is_faultless, self._found.get(self._kind(piece), ())))
        if len(found) >= most and piece not in self._run_of:
            return found
        for search in self._searches(piece, if_right=True):
            if found := list(islice(filter(is_faultless, search), most)):
                break
        self._found[self._kind(piece)] = found
        return found

    def _only_place(self, piece: Piece) -> int | None:
        if piece.section in self._lookalikes and piece not in self._run_of:
            return None
        found = self._faultless(piece, 2)
        return found[0] if len(found) == 1 else None

    def _any_place(self, piece: Piece) -> int | None:
        """Any faultless place. Identical pieces share one search, which each continues in turn."""
        if self.confirmed and piece.role is Role.SECTION and piece.section and not piece.offset:
            likely = self.confirmed.likely_place(piece.section)
            if likely is not None and not self.solver.cost(piece, likely, limit=1):
                return likely
        if self._has_few_sections:
            places = dict.fromkeys((*self._hinted(piece), *self._faultless(piece, _FEW_SECTIONS)))
            return max(places, key=lambda at: self._likelihood(piece, at), default=None)
        kind = self._kind(piece)
        if kind is not piece:
            if kind not in self._searches_left:
                self._searches_left[kind] = self.finder.free(piece, if_right=True)
            found = (at for at in self._searches_left[kind] if not self.solver.cost(piece, at, 1))
            if (address := next(found, None)) is not None:
                return address
        return next(iter(self._faultless(piece, 1)), None)

    def _hinted(self, piece: Piece) -> Iterator[int]:
        """The faultless places within an output section that is named like the piece."""
        name = f"{piece.section.name}." if piece.section else ""
        named = (s for s in self.hints.sections if s.is_loaded and name.startswith(f"{s.name}."))
        spans = [(section.address, section.address + section.size) for section in named]
        found = islice(self.finder.within(piece, spans, piece.align), _MOST_PLACES)
        return (at for at in found if not self.solver.cost(piece, at, limit=1))

    def _likelihood(self, piece: Piece, address: int) -> tuple[bool, bool]:
        """Rank a place: first by having the piece's FDEs, and then by having no other piece."""
        is_shared = self.solver.occupancy.within(address, piece.size, piece.is_thread_local)
        return self.frames.would_describe(piece, address), not is_shared

    def _kind_of(self, piece: Piece) -> object:
        """A key shared by the pieces that are faultless at the same places."""
        if piece in self._run_of or piece.role is not Role.SECTION or self.solver.votes.get(piece):
            return piece
        return self._likeness(piece)

    def _likeness(self, piece: Piece) -> object:
        sites = tuple(
            (r.offset, r.type, r.goal or r.target, r.distance, r.relocation.addend)
            for r in piece.references
        )
        contents = piece.size, piece.pattern.data, piece.pattern.mask
        return contents, piece.align, piece.flags, needed_permissions(piece), sites

    def _least_bad_place(self, piece: Piece) -> int | None:
        if piece in self.absent or self._faultless(piece, 1):
            return None
        # No place is faultless. That proves a fault, even if the next search is given up.
        with suppress(TooCostly):
            if (address := self._least_bad(piece)) is not None:
                return address
        self.absent.add(piece)
        return None

    def _least_bad(self, piece: Piece) -> int | None:
        solver = self.solver
        is_telling = piece.pattern.weight >= TELLING_BYTES
        searches = list(self._searches(piece, if_right=False))
        if is_telling:
            searches.append(self.finder.anywhere(piece))
        for search in searches:
            costs: list[tuple[int, int]] = []
            for address in search:
                if all(is_telling and other.is_blank for other in solver.clashes(piece, address)):
                    limit = costs[0][0] + 1 if costs else 1 << 30
                    self.finder.spend(min(len(piece.references), limit))
                    costs = sorted((*costs, (solver.cost(piece, address, limit), address)))[:2]
            if costs:
                is_clear = is_telling or len(costs) == 1 or costs[0][0] < costs[1][0]
                return costs[0][1] if is_clear else None
        return None

    def _reserve_slots(self) -> None:
        """Record the GOT slots that right sites use, and keep other pieces from being put there."""
        solver, size = self.solver, self.plan.arch.slot_size
        for reference, trace in solver.sites():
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
