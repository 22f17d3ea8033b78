"""Whether the loaded bytes establish a stated fact, or merely do not contradict it.

Each function gives None for the first, and for the second the reason.
"""

from collections.abc import Iterator

from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.symbols import Kind, Target
from linkspec.backends.elf.audit.contents.members import free_places, own_sections
from linkspec.backends.elf.audit.decode.values import Broken
from linkspec.backends.elf.audit.inputs.inventory import local_targets
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference, Role
from linkspec.backends.elf.audit.layout.losing_definitions import Rival, Rivals
from linkspec.backends.elf.audit.layout.occupancy import gaps_in
from linkspec.backends.elf.audit.layout.search import TooCostly

_ROOT_TYPES = (SHT.INIT_ARRAY, SHT.FINI_ARRAY, SHT.PREINIT_ARRAY)
_TOO_COSTLY = "the output has too many places to try"


def confirm_resolution(rivals: Rivals, name: str) -> str | None:
    board, target = rivals.board, rivals.plan.symbols.get(name)
    if target is None:
        return _confirm_local(rivals, name)
    sites = [site for site in board.sites() if site[0].target is target]
    live = (r for piece in rivals.recovery.inventory.live for r in piece.references)
    if len(sites) < sum(reference.target is target for reference in live):
        return f"a section that refers to {name} was not found"
    if wrong := next((site for site, trace in sites if not board.agrees(site, trace)), None):
        return f"the reference at {wrong} was not shown to reach it"
    goal, distance = rivals.recovery.inventory.goal(target)
    is_own = target.definition.kind in (Kind.SECTION, Kind.COMMON)
    is_named = is_own and goal and any(isinstance(v, str) for v in _voters(rivals, goal))
    if not sites and not (is_named and (target.exported or target is rivals.plan.entry)):
        return f"nothing that is loaded refers to {name}"
    if goal is None or not is_own:
        return None
    if goal not in board.places:
        return f"{goal} was not found"
    try:
        for rival in rivals.of(target):
            if _could_be(rivals, target, goal, board.address(goal, distance), rival):
                return f"its definition in {rival.definition.file} would give the same bytes"
    except TooCostly:
        return _TOO_COSTLY
    return None


def _confirm_local(rivals: Rivals, name: str) -> str | None:
    """A local has no rival, and its references may name its section in its place."""
    board, inventory = rivals.board, rivals.recovery.inventory
    goals = {inventory.goal(target)[0] for target in local_targets(rivals.plan, name)}
    if not goals:
        return f"no input of the link mentions {name}"
    if not goals <= board.places.keys():
        return f"the section of {name} was not found"
    for piece in inventory.live:
        for number, site in enumerate(piece.references):
            is_traced = piece in board.traces
            if site.goal in goals and not (
                is_traced and board.agrees(site, board.traces[piece][number])
            ):
                return f"the reference at {site} was not shown to reach it"
    return None


def _could_hold(rivals: Rivals, piece: Piece, address: int) -> bool:
    """Whatever only this piece led to would move with it."""
    board = rivals.board
    for site, trace in zip(piece.references, board.trace(piece, address), strict=True):
        if isinstance(trace.trouble, Broken):
            return False
        claim = board.claimed(site, trace)
        if site.goal and claim is not None and board.places.get(site.goal) != claim:
            others = (v for v in _voters(rivals, site.goal) if isinstance(v, Reference))
            is_held = any(v.piece is not piece and v.piece.role is not Role.FRAME for v in others)
            if (is_held and site.goal is not piece) or not board.fits(site.goal, claim):
                return False
    return True


def _voters(rivals: Rivals, piece: Piece) -> Iterator[Reference | str]:
    board = rivals.board
    if piece in board.places:
        yield from board.votes.get(piece, {}).get(board.places[piece], ())


def _is_pinned(rivals: Rivals, target: Target, piece: Piece) -> bool:
    """References to its other symbols, which have no rival, show where the piece is."""
    return piece not in rivals.board.guessed and any(
        isinstance(voter, Reference)
        and voter.piece is not piece
        and voter.target is not target
        and not voter.target.losers
        and voter.piece.role is not Role.FRAME
        for voter in _voters(rivals, piece)
    )


def _could_be(rivals: Rivals, target: Target, goal: Piece, address: int, rival: Rival) -> bool:
    """Would the output be just as it is, had the linker chosen the rival?"""
    board, piece = rivals.board, rival.piece
    if piece is goal:
        return board.address(goal, rival.distance) == address
    start = board.start_of(piece, rival.distance, address)
    if board.places.get(piece) == start and piece not in board.guessed:
        return True  # The two were merged or folded.
    if start % piece.align or not board.fits(piece, start) or not _could_hold(rivals, piece, start):
        return False
    if set(board.clashes(piece, start)) - board.guessed - {goal}:
        return False
    if _is_pinned(rivals, target, piece) or (
        _is_pinned(rivals, target, goal) and goal in board.clashes(piece, start)
    ):
        return False
    return _could_be_elsewhere(rivals, goal, start, piece)


def _could_be_elsewhere(rivals: Rivals, goal: Piece, start: int, rival: Piece) -> bool:
    """With the rival in its place, the winner is dropped, or has a place of its own."""
    board, plan = rivals.board, rivals.plan
    place, end = board.places[goal], start + board.size_at(rival, start)
    before, after = max(start - place, 0), max(end - place, 0)
    after += goal.size - board.size_at(goal, place)
    if any(goal.pattern.data[:before]) or any(goal.pattern.data[after:]):
        outside = goal.pattern.data[:before] + goal.pattern.data[after:]
        if len(outside) - outside.count(0) >= 4:
            return False  # More of the winner is here than the rival accounts for.
    may_be_dropped = plan.command.gc_sections or rival.section in plan.discarded
    if not goal.section or may_be_dropped or goal.section.file in rivals.taken:
        return True
    finder, taken = rivals.recovery.finder, {goal, rival} | board.guessed
    spans = [
        (low, high)
        for segment in finder.segments(goal)
        for gap in gaps_in(segment, board.occupancy.taken(goal.is_thread_local, taken))
        for low, high in ((gap[0], min(gap[1], start)), (max(gap[0], end), gap[1]))
    ]
    return any(
        not at % goal.align and board.is_permitted(goal, at) and _could_hold(rivals, goal, at)
        for at in finder.within(goal, spans)
    )


def confirm_member(rivals: Rivals, name: str, taken: bool) -> str | None:
    member = next((m.file for m in rivals.plan.members if m.file.name == name), None)
    if taken != (member is not None):
        return f"the plan says that {name} is {'taken' if member else 'not taken'}"
    try:
        return _confirm_taken(rivals, member) if member else _confirm_left_out(rivals, name)
    except TooCostly:
        return _TOO_COSTLY


def _confirm_taken(rivals: Rivals, file: ElfFile) -> str | None:
    board, inventory = rivals.board, rivals.recovery.inventory
    own = [t for t in rivals.plan.symbols.values() if t.definition.file == file.name]
    if any(confirm_resolution(rivals, target.name) is None for target in own):
        return None
    pieces = (inventory.sections.get(section) for section in own_sections(file))
    for piece in (p for p in pieces if p and p.pattern.weight and p in board.places):
        lookalikes = (rivals.piece(s) for other in rivals.left_out for s in own_sections(other))
        place = board.places[piece]
        is_alone = not board.clashes(piece, place) and not any(
            other is not piece and board.places[other] == place
            for other in board.occupancy.within(
                place, board.end(piece) - place, piece.is_thread_local
            )
        )
        if is_alone and not any(p.size == piece.size and board.fits(p, place) for p in lookalikes):
            return None
    return f"no loaded byte can only have come from {file.name}"


def _confirm_left_out(rivals: Rivals, name: str) -> str | None:
    data = next((members[name] for members in rivals.untaken.values() if name in members), None)
    if data is None:
        return f"no archive of the link has the member {name}"
    file = rivals.read_member(name, data)
    if file is None:
        return None  # It is no object, so no linker has taken it.
    for symbol in (s for s in file.symbols if file.section_of(s) and s.bind):
        target = rivals.plan.symbols.get(symbol.name)
        is_rival = target and target.definition.file in rivals.taken
        if target and is_rival and name in (confirm_resolution(rivals, symbol.name) or ""):
            return f"{name} and {target.definition.file} would give the same bytes"
    command = rivals.plan.command
    rivals.recovery.finder.refresh()
    sections = own_sections(file)
    if command.gc_sections or command.icf != "none":
        sections = [section for section in sections if section.type in _ROOT_TYPES]
    if any(not free_places(rivals, rivals.piece(section)) for section in sections):
        return None
    return f"the loaded bytes could be the same with {name}"
