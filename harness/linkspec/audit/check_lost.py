"""Why a live piece has no place: it is damaged, cut short or gone, or else only not found."""

from contextlib import suppress

from linkmodel.formats.abi import PF, SHT
from linkspec.audit import describe
from linkspec.audit.board import TELLING_BYTES, Board
from linkspec.audit.pieces import Piece, Reference, Role
from linkspec.audit.recover import Recovery
from linkspec.audit.rivals import Rivals
from linkspec.audit.search import TooCostly
from linkspec.audit.tally import Fault

_MOST_HITS = 8


def why_lost(rivals: Rivals, piece: Piece) -> Fault | None:
    """None if nothing is proved, or if the sites that refer to the piece are what is wrong."""
    recovery, board = rivals.recovery, rivals.board
    votes = _sure_votes(board, piece)
    for address, voter in votes:
        if isinstance(voter, Reference) and rivals.at(voter.target, address + voter.distance):
            return None
    if piece.section and piece.section.type == SHT.NOTE:
        return None  # A linker may digest a note that it knows.
    if piece.is_blank:
        return _blank(recovery, piece, votes)
    if piece not in recovery.absent:
        return None
    lines = tuple(_said(board, address, voter) for address, voter in votes[:1])
    command = recovery.plan.command
    if command.icf != "none" and votes:
        sharing = board.occupancy.within(votes[0][0], 1)
        if other := next((p for p in sharing if board.places[p] == votes[0][0]), None):
            message = f"{piece} was folded into {other}, whose bytes differ"
            return Fault("icf.folds-equals", "bytes", message, lines)
    with suppress(TooCostly):
        if damage := _damage(recovery, piece, [address for address, _ in votes]):
            return damage
    if not piece.pattern.weight:
        message = f"no place in the output holds {piece} with its relocations right"
        sites = [describe.site(board, reference) for reference in piece.references[:3]]
        return Fault("layout.contents", "relocated", message, (*lines, *sites))
    rule = "gc.keeps-reachable" if command.gc_sections else "layout.contents"
    return Fault(rule, "missing", f"{piece} ({piece.size} bytes) is not in the output", lines)


def _sure_votes(board: Board, piece: Piece) -> list[tuple[int, Reference | str]]:
    return [
        (address, voter)
        for address in board.best_voted(piece)
        for voter in list(board.votes[piece][address])[:1]
        if isinstance(voter, str) or voter.piece not in board.guessed
    ]


def _said(board: Board, address: int, voter: Reference | str) -> str:
    who = voter if isinstance(voter, str) else describe.site(board, voter)
    return f"{who}  puts it at {address:#x}"


def _damage(recovery: Recovery, piece: Piece, voted: list[int]) -> Fault | None:
    """The piece is there, but some of its bytes are not as they were."""
    board, finder, pattern = recovery.board, recovery.finder, piece.pattern
    gaps = finder.gaps(piece)
    found = [
        address
        for needle in finder.needles(piece)
        for address, _ in zip(finder.hits(piece, needle, gaps), range(_MOST_HITS), strict=False)
        if pattern.weight >= 2 * TELLING_BYTES
    ]
    near = []
    for address in dict.fromkeys((*voted, *found)):
        stored = board.memory.stored(address, piece.size, piece.is_thread_local)
        if stored is not None and not set(board.clashes(piece, address)) - board.guessed:
            differences = pattern.differences(stored)
            near.append((len(differences) - differences.count(0), address, differences, stored))
    if not near:
        return None
    count, address, differences, stored = min(near)
    if not count or count > max(pattern.weight // 2, 1):
        return None
    offset = len(differences) - len(differences.lstrip(b"\0"))
    holds, should = stored[offset : offset + 1] or b"\0", pattern.data[offset : offset + 1]
    message = f"{piece.at(offset)} at {address + offset:#x} was changed, and no relocation asks it"
    details = [f"holds    {holds.hex()}", f"should   {should.hex()}"]
    details += [f"and {count - 1} more bytes of the section"] * (count > 1)
    return Fault("layout.contents", "changed", message, tuple(details))


def _blank(
    recovery: Recovery, piece: Piece, votes: list[tuple[int, Reference | str]]
) -> Fault | None:
    board, memory = recovery.board, recovery.memory
    rule = "structure.tls" if piece.is_thread_local else "layout.bss"
    if not votes:
        with suppress(TooCostly):
            if piece.size and not board.votes.get(piece) and not recovery.finder.gaps(piece):
                if not (piece.role is Role.COMMON and recovery.plan.command.gc_sections):
                    message = f"there is no room for the {piece.size} zero bytes of {piece}"
                    return Fault(common_rule(recovery, piece) or rule, "room", message)
        return None
    address, voter = votes[0]
    ends = [s for s in recovery.finder.segments(piece) if s.flags & PF.W or piece.is_thread_local]
    segment = next((s for s in ends if s.vaddr <= address < s.end + memory.arch.page_size), None)
    lines = (_said(board, address, voter),)
    if segment is None:
        return None
    if address + piece.size > segment.end:
        message = f"{piece} ({piece.size} bytes at {address:#x}) runs past its segment's end"
        return Fault(common_rule(recovery, piece) or rule, "end", message, lines)
    if board.occupancy.within(address, 1, piece.is_thread_local):
        return None
    return Fault("layout.bss", "zero", f"{piece} at {address:#x} is not loaded as zeros", lines)


def common_rule(recovery: Recovery, piece: Piece) -> str | None:
    """For a COMMON variable with too little room: which smaller definition was believed."""
    for target in recovery.plan.symbols.values() if piece.role is Role.COMMON else ():
        if recovery.inventory.commons.get(target.definition) is piece:
            smaller = [loser for loser in target.losers if loser.size < piece.size]
            if smaller:
                is_common = any(loser.kind is target.definition.kind for loser in smaller)
                return "resolution.common-largest" if is_common else target.rule
    return None
