"""The solver's state: the places chosen so far, the votes for them, and the cost of any other.

When a piece is placed, its sites are traced, and each claim is a *vote* for the place of the site's
goal. The *cost* of a place measures what would be wrong with the output if the piece lay there. In
a right output, the true place costs nothing.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from heapq import nlargest

from linkmodel.formats.elf.abi import PF, SHF
from linkspec.backends.elf.audit.decode.fields import Fields, Moved
from linkspec.backends.elf.audit.decode.tracing import SiteTracer, Trace
from linkspec.backends.elf.audit.decode.values import Broken
from linkspec.backends.elf.audit.inputs.inventory import Inventory
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference, Role, permissions_of
from linkspec.backends.elf.audit.inputs.shapes import Shape, Shaper
from linkspec.backends.elf.audit.layout.occupancy import Occupancy

Voter = Reference | str
"""A site, or the name of a header's field."""

TELLING_BYTES = 6
"""A piece with so many fixed, non-zero bytes does not match by chance."""

# The cost of each kind of fault. They are close, so the place with fewer faults wins, and their
# differences only break ties.
_MISPLACED, _OWN_SITE_WRONG, _VOTE_AGAINST, _OVERLAP = 9, 9, 10, 15
_ODD_SHAPE = 4
_MOST_CANDIDATES = 8
_FILLED_BY_LOADER, _WRITE = (Role.TABLE, Role.COPY), SHF.WRITE.value


def needed_permissions(piece: Piece) -> int:
    if piece.is_thread_local:
        return 0
    return permissions_of(piece.section.name if piece.section else "", piece.flags)


class PlacementSolver:
    def __init__(self, inventory: Inventory, tracer: SiteTracer) -> None:
        self.plan, self.inventory = inventory.plan, inventory
        self.tracer, self.memory = tracer, tracer.memory
        self.occupancy = Occupancy(inventory)
        self.places = self.occupancy.places
        shrunk = inventory.confirmed.shrunk if inventory.confirmed else None
        self.shaper = shrunk.shaper if shrunk else Shaper(self.memory.read, self.memory.find)
        self.traces: dict[Piece, list[Trace]] = {}
        self.votes: defaultdict[Piece, dict[int, dict[Voter, object]]] = defaultdict(dict)
        """By goal and address, each voter with its source. Sites that read one GOT slot have the
        same source, and count as one vote."""
        tracer.reader.anchors.votes = self.votes
        self._cast: dict[Reference, int] = {}
        """The votes for relaxable goals, which may differ from the sites' claims."""
        self._agreements: dict[tuple[Piece, int, int, int | None], bool] = {}
        """A cache of `agrees` for relaxable goals, by goal, label offset, claim and place."""
        self.pending: deque[tuple[Piece, int]] = deque()
        """The new votes for unplaced pieces. Those for distinctive pieces come first."""
        self.troubled: dict[Piece, None] = {}
        """Pieces that were misaligned, overlapped or had a broken site when they were placed."""
        self._completed: set[Piece] = set()
        self.sites_described = 0
        self.is_guessing = False
        self.guessed: set[Piece] = set()
        """The pieces that would fit elsewhere too, and those that only their votes have placed."""
        if inventory.confirmed:
            tracer.reader.anchors.confirmed_got = inventory.confirmed.got
            inventory.on_fixed = self._note_fixed
            for piece in inventory.fixed.values():
                self._note_fixed(piece)

    def _note_fixed(self, piece: Piece) -> None:
        confirmed = self.inventory.confirmed
        assert confirmed
        address = int(confirmed.address[piece.unit])
        self.occupancy.add(piece, address, self.size_at(piece, address))
        if confirmed.is_guess[piece.unit]:
            self.guessed.add(piece)

    def vote(self, goal: Piece, address: int, voter: Voter, source: object) -> None:
        votes = self.votes[goal]
        if (voters := votes.get(address)) is None:
            voters = votes[address] = {}
            if goal not in self.places:
                is_telling = goal.pattern.weight >= TELLING_BYTES
                (self.pending.appendleft if is_telling else self.pending.append)((goal, address))
        voters[voter] = source

    def put(self, piece: Piece, address: int) -> None:
        clashes = self.clashes(piece, address)
        if clashes or address % piece.align or (piece.relaxable and self._is_odd(piece, address)):
            self.troubled.update(dict.fromkeys((piece, *clashes)))
        self.occupancy.add(piece, address, self.size_at(piece, address))
        if self.is_guessing and piece.role is not Role.TABLE:
            self.guessed.add(piece)
        self.cast_votes(piece)

    def cast_votes(self, piece: Piece) -> None:
        """Trace the references of a placed piece, and vote for the places of their goals."""
        if not piece.references:
            return
        self.traces[piece] = traces = list(self.trace(piece, self.places[piece]))
        for reference, trace in zip(piece.references, traces, strict=True):
            goal, claim = reference.goal, trace.claim
            if claim is not None and trace.reading and goal:
                if goal.relaxable:
                    claim = self._cast[reference] = self.claimed(reference, trace) or 0
                self.vote(goal, claim, reference, trace.stub or trace.reading.slot or reference)
            elif isinstance(trace.trouble, Broken):
                self.troubled[piece] = None

    def complete(self, piece: Piece) -> None:
        """Give a fixed piece the references that the bulk check settled, and trace them."""
        if piece.unit is None or piece in self._completed:
            return
        self._completed.add(piece)
        known = dict(zip(piece.references, self.traces.get(piece, ()), strict=False))
        piece.references = self.inventory.all_references(piece)
        self.tracer.reader.forget_sequences()
        traces = zip(piece.references, self.trace(piece, self.places[piece]), strict=True)
        self.traces[piece] = [known.get(reference, trace) for reference, trace in traces]

    def lift(self, piece: Piece) -> None:
        """Remove a piece and its votes, and any piece that only those votes had placed."""
        lifted = [piece]
        while lifted:
            piece = lifted.pop()
            self.occupancy.remove(piece)
            for reference, trace in zip(piece.references, self.traces.pop(piece, ()), strict=True):
                goal = reference.goal
                if goal is None or trace.claim is None:
                    continue
                claim = self._cast.pop(reference, trace.claim)
                voters = self.votes[goal][claim]
                del voters[reference]
                if not voters:
                    del self.votes[goal][claim]
                    is_movable = goal.role is not Role.COPY and goal.unit is None
                    if self.places.get(goal) == claim and is_movable and goal not in lifted:
                        lifted.append(goal)
                        self.pending += [(goal, address) for address in self.votes[goal]]

    def sites(self) -> Iterator[tuple[Reference, Trace]]:
        """Yield every traced site. Of the sites settled in bulk, it has one for each slot, PLT
        entry and IFUNC that they use."""
        for piece, traces in self.traces.items():
            yield from zip(piece.references, traces, strict=True)

    def disagreeing_sites(self) -> list[tuple[Reference, Trace]]:
        return [site for site in self.sites() if not self.agrees(*site)]

    def agrees(self, reference: Reference, trace: Trace) -> bool:
        """Whether a site is right under the places chosen so far."""
        if trace.claim is None or reference.goal is None:
            return trace.trouble is None
        place = self.places.get(reference.goal)
        if reference.goal.relaxable is None:
            return place == trace.claim
        key = reference.goal, reference.distance, trace.claim, place
        if (agrees := self._agreements.get(key)) is None:
            agrees = self._agreements[key] = place == self.claimed(reference, trace)
        return agrees

    def shape_at(self, piece: Piece, address: int) -> Shape | None:
        """None if the piece cannot shrink, or does not fit there."""
        return self.shaper.at(piece.relaxable, address) if piece.relaxable else None

    def trace(self, piece: Piece, address: int) -> Iterator[Trace]:
        """The traces that the piece's references would have if it lay there."""
        shape = self.shape_at(piece, address)
        return self.tracer.trace(piece, address, shape.moved if shape else None)

    def claimed(self, reference: Reference, trace: Trace, likely: int | None = None) -> int | None:
        """Where a site says that its goal starts, allowing for bytes deleted from the goal."""
        goal, claim, distance = reference.goal, trace.claim, reference.distance
        if claim is None or goal is None:
            return claim
        return self.start_of(goal, distance, claim + distance & self.memory.mask, likely)

    def start_of(self, piece: Piece, offset: int, address: int, likely: int | None = None) -> int:
        """Where a piece starts, if what was at this offset of it lies at this address."""
        if piece.relaxable is None:
            return address - offset
        likely = self.places.get(piece) if likely is None else likely
        return self.shaper.start(piece.relaxable, piece.align, offset, address, likely)

    def moved(self, piece: Piece) -> Moved:
        shape = self.shape_at(piece, self.places[piece])
        return shape.moved if shape else None

    def fields(self, piece: Piece) -> Fields:
        return Fields(self.tracer.reader.anchors, piece, self.places[piece], self.moved(piece))

    def address(self, piece: Piece, offset: int) -> int:
        """The address of what was at an input offset of a placed piece."""
        moved = piece.relaxable and self.moved(piece)
        return self.places[piece] + (moved(offset) if moved else offset)

    def end(self, piece: Piece) -> int:
        return self.occupancy.spans[piece][1]

    def size_at(self, piece: Piece, address: int) -> int:
        if piece.relaxable is None:
            return piece.size
        return (self.shaper.at(piece.relaxable, address) or piece.relaxable.shortest).size

    def _is_odd(self, piece: Piece, address: int) -> bool:
        shape = self.shape_at(piece, address)
        return bool(shape and shape.oddities)

    def fits(self, piece: Piece, address: int) -> bool:
        """Whether the piece's fixed bytes are at this address."""
        if not piece.size:
            return True
        if piece.relaxable:
            return self.shaper.at(piece.relaxable, address) is not None
        stored = self.memory.stored(address, piece.size, piece.is_thread_local)
        return stored is not None and piece.pattern.matches(stored)

    def is_permitted(self, piece: Piece, address: int) -> bool:
        load = self.memory.load_at(address)
        return not (load and piece.size and needed_permissions(piece) & ~load.flags)

    def clashes(self, piece: Piece, address: int) -> list[Piece]:
        """The placed pieces that this piece would overlap there, and may not."""
        near = self.occupancy.within(
            address, self.size_at(piece, address), piece.is_thread_local, not piece.is_shareable
        )
        if not near:
            return near
        return [p for p in near if p is not piece and not self._may_share(piece, address, p)]

    def is_free(self, piece: Piece, address: int) -> bool:
        """Whether the piece would overlap only guessed pieces there, if any."""
        return self.guessed.issuperset(self.clashes(piece, address))

    def is_certain(self, piece: Piece) -> bool:
        return piece in self.places and piece not in self.guessed

    def _may_share(self, piece: Piece, address: int, other: Piece) -> bool:
        """Whether two pieces may overlap. Both fit, so their fixed bytes are known to agree."""
        if not (_is_constant(piece) and _is_constant(other)):
            return False
        if piece.is_shareable or other.is_shareable:
            return True
        is_twin = (address, piece.size) == (self.places[other], other.size)
        return is_twin and self.plan.command.icf != "none"

    def voters(self, piece: Piece) -> Iterator[Voter]:
        """The voters that agree with the piece's place."""
        if piece in self.places:
            yield from list(self.votes.get(piece, {}).get(self.places[piece], ()))
            yield from self.inventory.settled_references(piece)

    def best_voted(self, piece: Piece) -> list[int]:
        votes = self.votes.get(piece, {})
        return nlargest(_MOST_CANDIDATES, votes, key=lambda address: len(votes[address]))

    def cost(self, piece: Piece, address: int, limit: int = 1 << 30) -> int:
        """The cost of a place at which the piece fits. Counting stops once it reaches `limit`."""
        if address % piece.align and limit <= _MISPLACED:
            return _MISPLACED
        cost = _VOTE_AGAINST * sum(
            len({source for voter, source in voters.items() if not _is_own(voter, piece)})
            for voted, voters in self.votes.get(piece, {}).items()
            if voted != address
        )
        if cost >= limit:
            return cost
        cost += _MISPLACED * (bool(address % piece.align) + (not self.is_permitted(piece, address)))
        if piece.relaxable and self._is_odd(piece, address):
            cost += _ODD_SHAPE
        if cost < limit and self.clashes(piece, address):
            cost += _OVERLAP
        causes: set[Reference | str] = set()
        found = self._wrong_sites(piece, address)
        while cost < limit and (cause := next(found, None)):
            if cause not in causes:
                causes.add(cause)
                cost += _OWN_SITE_WRONG
        return cost

    def holds_at(self, piece: Piece, address: int) -> bool:
        """Whether none of the piece's own sites would be wrong there."""
        return not any(self._wrong_sites(piece, address))

    def _wrong_sites(self, piece: Piece, address: int) -> Iterator[Reference | str]:
        """Yield the cause of each site that would be wrong there: the site, or else a rule.

        Sites that break the same rule wherever their targets lie are counted as one fault."""
        traces = self.trace(piece, address) if piece.references else ()
        for reference, trace in zip(piece.references, traces, strict=True):
            # For a piece with few fixed bytes, unreadable code counts against the place.
            is_noise = trace.trouble and not trace.reading and piece.pattern.weight < TELLING_BYTES
            is_broken = isinstance(trace.trouble, Broken) or (is_noise and reference.window)
            if isinstance(trace.trouble, Broken) and trace.trouble.rule:
                yield trace.trouble.rule
            elif is_broken or not self._may_hold(reference, trace, address):
                yield reference

    def _may_hold(self, reference: Reference, trace: Trace, address: int) -> bool:
        goal, claim = reference.goal, trace.claim
        if goal is None or claim is None:
            return True
        if goal.relaxable:
            likely = address if goal is reference.piece else None
            claim = self.claimed(reference, trace, likely) or 0
        if goal is reference.piece:
            return claim == address
        if goal in self.places and (self.places[goal] == claim or goal.role is not Role.ENTRY):
            return self.places[goal] == claim
        if goal.role is Role.COPY:
            return False  # The dynamic symbols have placed every copy that there is.
        return self.fits(goal, claim) and not claim % goal.align and not self.clashes(goal, claim)


def _is_own(voter: Voter, piece: Piece) -> bool:
    return isinstance(voter, Reference) and voter.piece is piece


def _is_constant(piece: Piece) -> bool:
    """Whether neither the program nor the loader writes to the piece."""
    if piece.role in _FILLED_BY_LOADER or piece.is_thread_local:
        return False
    return not (piece.flags & _WRITE and needed_permissions(piece) & PF.W)
