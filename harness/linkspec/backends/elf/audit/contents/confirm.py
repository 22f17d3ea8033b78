"""Decides whether the loaded bytes prove a spec's fact about resolution or archive members.

An output may be consistent with a fact without proving it, as when two definitions have the same
bytes. Each `confirm` function returns None if the fact is proved, and otherwise the reason that it
is not. A *loser* is a definition that lost symbol resolution.
"""

from linkmodel.formats.elf.abi import ARRAY_TYPES
from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.contents.members import free_places, own_sections
from linkspec.backends.elf.audit.decode.values import Broken
from linkspec.backends.elf.audit.inputs.confirmed import Spans
from linkspec.backends.elf.audit.inputs.inventory import local_targets
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference, Role
from linkspec.backends.elf.audit.layout.free_space import FreeSpace
from linkspec.backends.elf.audit.layout.losing_definitions import (
    LosingDefinition,
    LosingDefinitions,
)
from linkspec.backends.elf.audit.layout.occupancy import gaps_in
from linkspec.backends.elf.audit.layout.search import TooCostly
from linkspec.backends.elf.audit.layout.solver import PlacementSolver

_TOO_COSTLY = "the output has too many places to try"


def confirm_resolution(losers: LosingDefinitions, name: str) -> str | None:
    """Confirm that the references to a name reach the planned definition and no other."""
    solver, target = losers.solver, losers.plan.symbols.get(name)
    if target is None:
        return _confirm_local(losers, name)
    sites = [site for site in solver.sites() if site[0].target is target]
    lost = (piece for piece in losers.recovery.inventory.live if piece not in solver.places)
    if any(reference.target is target for piece in lost for reference in piece.references):
        return f"a section that refers to {name} was not found"
    if wrong := next((site for site, trace in sites if not solver.agrees(site, trace)), None):
        return f"the reference at {wrong} was not shown to reach it"
    goal, _ = losers.recovery.inventory.goal(target)
    is_own = target.definition.kind in (Kind.SECTION, Kind.COMMON)
    is_named = is_own and goal and any(isinstance(v, str) for v in solver.voters(goal))
    is_used = sites or any(losers.recovery.inventory.settled_references(target))
    if not is_used and not (is_named and (target.exported or target is losers.plan.entry)):
        return f"nothing that is loaded refers to {name}"
    if goal is None or not is_own:
        return None
    if goal not in solver.places:
        return f"{goal} was not found"
    try:
        for loser in losers.of(target):
            if _could_be(losers, target, loser):
                return f"its definition in {loser.definition.file} would give the same bytes"
    except TooCostly:
        return _TOO_COSTLY
    return None


def _confirm_local(losers: LosingDefinitions, name: str) -> str | None:
    """A local symbol has no losers, but references to it may use its section's symbol instead."""
    solver, inventory = losers.solver, losers.recovery.inventory
    goals = {inventory.goal(target)[0] for target in local_targets(losers.plan, name)}
    if not goals:
        return f"no input of the link mentions {name}"
    if not goals <= solver.places.keys():
        return f"the section of {name} was not found"
    for piece in (*inventory.live, *filter(solver.traces.__contains__, inventory.fixed.values())):
        for number, site in enumerate(piece.references):
            is_traced = piece in solver.traces
            if site.goal in goals and not (
                is_traced and solver.agrees(site, solver.traces[piece][number])
            ):
                return f"the reference at {site} was not shown to reach it"
    return None


def _could_hold(solver: PlacementSolver, piece: Piece, address: int) -> bool:
    """Whether the piece's relocations would be right if it were at this address.

    A section that only this piece refers to is allowed to move as well."""
    solver.complete(piece)
    for site, trace in zip(piece.references, solver.trace(piece, address), strict=True):
        if isinstance(trace.trouble, Broken):
            return False
        claim = solver.claimed(site, trace)
        if site.goal and claim is not None and solver.places.get(site.goal) != claim:
            others = (v for v in solver.voters(site.goal) if isinstance(v, Reference))
            is_held = any(v.piece is not piece and v.piece.role is not Role.FRAME for v in others)
            if (is_held and site.goal is not piece) or not solver.fits(site.goal, claim):
                return False
    return True


def _is_pinned(solver: PlacementSolver, target: ResolvedSymbol, piece: Piece) -> bool:
    """Whether the piece's address is proved by references to its other symbols, ones that have only
    one definition."""
    return piece not in solver.guessed and any(
        isinstance(voter, Reference)
        and voter.piece is not piece
        and voter.target is not target
        and not voter.target.losers
        and voter.piece.role is not Role.FRAME
        for voter in solver.voters(piece)
    )


def _could_be(losers: LosingDefinitions, target: ResolvedSymbol, loser: LosingDefinition) -> bool:
    """Whether the output could be exactly the same if the linker had chosen the loser."""
    solver, piece = losers.solver, loser.piece
    goal, distance = losers.recovery.inventory.goal(target)
    assert goal
    address = solver.address(goal, distance)
    if piece is goal:
        return solver.address(goal, loser.distance) == address
    start = solver.start_of(piece, loser.distance, address)
    if solver.places.get(piece) == start and piece not in solver.guessed:
        return True  # The two were merged or folded.
    if start % piece.align or not (solver.fits(piece, start) and _could_hold(solver, piece, start)):
        return False
    if set(solver.clashes(piece, start)) - solver.guessed - {goal}:
        return False
    if _is_pinned(solver, target, piece) or (
        _is_pinned(solver, target, goal) and goal in solver.clashes(piece, start)
    ):
        return False
    return _could_be_elsewhere(losers, goal, start, piece)


def _could_be_elsewhere(losers: LosingDefinitions, goal: Piece, start: int, loser: Piece) -> bool:
    """Supposing that the loser is at `start`, whether the winner could have been dropped or could
    lie somewhere else."""
    solver, plan = losers.solver, losers.plan
    place, end = solver.places[goal], start + solver.size_at(loser, start)
    before, after = max(start - place, 0), max(end - place, 0)
    after += goal.size - solver.size_at(goal, place)
    if any(goal.pattern.data[:before]) or any(goal.pattern.data[after:]):
        outside = goal.pattern.data[:before] + goal.pattern.data[after:]
        if len(outside) - outside.count(0) >= 4:
            return False  # More of the winner is here than the loser accounts for.
    may_be_dropped = plan.command.gc_sections or loser.section in plan.discarded
    if not goal.section or may_be_dropped or goal.section.file in losers.taken:
        return True
    finder, taken = losers.recovery.finder, {goal, loser} | solver.guessed
    spans = [
        (low, high)
        for segment in finder.segments(goal)
        for gap in gaps_in(segment, solver.occupancy.taken(goal.is_thread_local, taken))
        for low, high in ((gap[0], min(gap[1], start)), (max(gap[0], end), gap[1]))
        if low <= high
    ]
    if (confirmed := losers.recovery.confirmed) and not goal.is_thread_local:
        is_taken = confirmed.is_fixed & ~confirmed.is_guess[:-1]
        is_taken[[piece.unit for piece in taken if piece.unit is not None]] = False
        fixed = Spans.of(is_taken.nonzero()[0], confirmed.address, confirmed.size)
        spans = list(FreeSpace(fixed, solver.memory).within(spans, goal.least_size))
    return any(
        not at % goal.align and solver.is_permitted(goal, at) and _could_hold(solver, goal, at)
        for at in finder.within(goal, spans)
    )


def confirm_member(losers: LosingDefinitions, name: str, taken: bool) -> str | None:
    """Confirm that an archive member, such as `libx.a(member.o)`, was or was not extracted."""
    member = next((m.file for m in losers.plan.members if m.file.name == name), None)
    if taken != (member is not None):
        return f"the plan says that {name} is {'taken' if member else 'not taken'}"
    try:
        return _confirm_taken(losers, member) if member else _confirm_left_out(losers, name)
    except TooCostly:
        return _TOO_COSTLY


def _confirm_taken(losers: LosingDefinitions, file: ElfFile) -> str | None:
    solver, inventory = losers.solver, losers.recovery.inventory
    own = [t for t in losers.plan.symbols.values() if t.definition.file == file.name]
    if any(confirm_resolution(losers, target.name) is None for target in own):
        return None
    pieces = map(inventory.whole, own_sections(file))
    for piece in (p for p in pieces if p and p.pattern.weight and p in solver.places):
        lookalikes = (losers.piece(s) for other in losers.left_out for s in own_sections(other))
        place = solver.places[piece]
        there = solver.occupancy.within(place, solver.end(piece) - place, piece.is_thread_local)
        is_folded = any(other is not piece and solver.places[other] == place for other in there)
        is_alone = not (is_folded or solver.clashes(piece, place))
        if is_alone and not any(p.size == piece.size and solver.fits(p, place) for p in lookalikes):
            return None
    return f"no loaded bytes prove that {file.name} was extracted"


def _confirm_left_out(losers: LosingDefinitions, name: str) -> str | None:
    archive = next((each for each, members in losers.untaken.items() if name in members), None)
    if archive is None:
        return f"no archive of the link has the member {name}"
    file = losers.read_member(archive, name)
    if file is None:
        return None  # It is not an object, so no linker can have extracted it.
    for symbol in (s for s in file.symbols if file.section_of(s) and s.bind):
        target = losers.plan.symbols.get(symbol.name)
        if target and target.definition.file in losers.taken and _is_alike(losers, target, name):
            return f"{name} and {target.definition.file} would give the same bytes"
    command = losers.plan.command
    losers.recovery.finder.refresh()
    sections = own_sections(file)
    if command.gc_sections or command.icf != "none":
        sections = [section for section in sections if section.type in ARRAY_TYPES]
    if any(not free_places(losers, losers.piece(section)) for section in sections):
        return None
    return f"the loaded bytes could be the same with {name}"


def _is_alike(losers: LosingDefinitions, target: ResolvedSymbol, member: str) -> bool:
    """Whether the member's definition could be what the output has in place of the winner's."""
    goal, _ = losers.recovery.inventory.goal(target)
    if goal not in losers.solver.places or not target.referrers:
        return False
    own = (loser for loser in losers.of(target) if loser.definition.file == member)
    return any(_could_be(losers, target, loser) for loser in own)
