"""Checks the places themselves: alignment, permissions, overlap, and folding."""

from linkmodel.formats.elf.abi import PF, SHT, STB
from linkspec.backends.elf.audit.contents.missing import common_rule
from linkspec.backends.elf.audit.contents.padding import check_padding
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference, Role
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.losing_definitions import Rivals
from linkspec.backends.elf.audit.layout.solver import Board, needed_permissions
from linkspec.backends.elf.audit.sites.identity import takes_address
from linkspec.backends.elf.audit.tally import Fault, Faults

_MOST_OVERLAPS = 200


def check_places(rivals: Rivals) -> Faults:
    board = rivals.board
    for piece, address in board.places.items():
        if piece in board.guessed or piece.role in (Role.TABLE, Role.COPY) or not piece.size:
            continue
        if address % piece.align:
            rule = (
                "resolution.common-alignment" if piece.role is Role.COMMON else "layout.alignment"
            )
            message = f"{piece} is at {address:#x}, which is no multiple of {piece.align}"
            yield Fault(rule, "address", message, _placed_by(board, piece))
        if not board.is_permitted(piece, address) and (load := board.memory.load_at(address)):
            lacking = "".join(
                flag.name for flag in PF if needed_permissions(piece) & ~load.flags & flag
            )
            message = (
                f"{piece} at {address:#x} needs {lacking}, but its segment is {load.permissions}"
            )
            yield Fault("layout.permissions", lacking, message, describe.witnesses(board, piece))
    for piece, votes in board.votes.items():
        if piece.role is Role.ENTRY and piece not in board.places:
            for field in (v for voters in votes.values() for v in voters if isinstance(v, str)):
                message = f"{field} does not lead to {describe.quoted(piece.pattern.data)}"
                yield Fault("layout.merged", "export", message)
    yield from check_padding(board)
    yield from _check_overlaps(rivals)
    yield from _check_safe_folding(board)


def _placed_by(board: Board, piece: Piece) -> tuple[str, ...]:
    """Merged entries have bytes, but equal ones may lie elsewhere."""
    voters = board.votes.get(piece, {}).get(board.places[piece], {})
    site = next((voter for voter in voters if isinstance(voter, Reference)), None)
    if piece.pattern.weight and site:
        return (f"reached by {describe.site(board, site)}",)
    return describe.witnesses(board, piece)


def _check_overlaps(rivals: Rivals) -> Faults:
    board = rivals.board
    done: set[Piece] = set()
    for piece in board.troubled:
        if piece not in board.places or piece in board.guessed or len(done) > _MOST_OVERLAPS:
            continue
        for other in board.clashes(piece, board.places[piece]):
            if other in board.guessed or other in done or piece in done:
                continue
            if piece.role is other.role is Role.TABLE and not board.votes.keys() & {piece, other}:
                continue  # One table may cover another, as DT_RELA may DT_JMPREL.
            fault = _wrong_winner(rivals, piece, other) or _wrong_winner(rivals, other, piece)
            yield fault or _overlap(rivals, piece, other)
            done.add(other)
        if done.intersection(board.clashes(piece, board.places[piece])):
            done.add(piece)


def _wrong_winner(rivals: Rivals, piece: Piece, other: Piece) -> Fault | None:
    """The references that placed one piece really lead to a loser in the other."""
    board, address = rivals.board, rivals.board.places[piece]
    for site in board.votes.get(piece, {}).get(address, ()):
        if not isinstance(site, Reference) or site.target.definition.bind == STB.LOCAL:
            continue
        target = site.target
        reached = board.address(piece, site.distance)
        rival = rivals.at(target, reached) if target.losers else None
        if rival and rival.piece is other:
            lost, won = rival.definition, target.definition
            details = (
                f"reaches  {reached:#x}  {describe.definition(target.name, lost)}  {lost.strength}",
                f"should   {describe.definition(target.name, won)}  {won.strength}",
            )
            return Fault(rival.rule, "loser", describe.site(board, site), details)
    return None


def _overlap(rivals: Rivals, piece: Piece, other: Piece) -> Fault:
    board = rivals.board
    first, second = sorted((piece, other), key=board.places.__getitem__)
    start = board.places[first]
    details = (*_placed_by(board, first), *_placed_by(board, second))
    is_twin = (start, first.size) == (board.places[second], second.size)
    if is_twin and first.pattern.weight and second.pattern.weight:
        message = f"{first} and {second} were folded at {start:#x}, which no option allows"
        return Fault("icf.folds-equals", "unasked", message, details)
    rule = common_rule(rivals.recovery, first) if start < board.places[second] else None
    rule = rule or ("relocation.copy" if first.role is Role.COPY else "layout.no-overlap")
    size = board.end(first) - start
    message = f"{first} ({size} bytes at {start:#x}) overlaps {second} at {board.places[second]:#x}"
    return Fault(rule, "overlap", message, details)


def _check_safe_folding(board: Board) -> Faults:
    """Under `--icf=safe` two functions whose addresses a C program can compare stay apart."""
    if board.plan.command.icf != "safe":
        return
    taken: dict[int, Reference] = {}
    for reference, trace in board.sites():
        goal, section = reference.goal, reference.goal and reference.goal.section
        is_own_business = reference.piece.role is Role.FRAME or goal is reference.piece
        if is_own_business or trace.claim is None or not takes_address(reference):
            continue
        if not (goal and section and section.is_code and board.agrees(reference, trace)):
            continue
        # C++ has functions whose address means nothing, and clang lists what it knows to matter.
        is_listed = any(s.type == SHT.LLVM_ADDRSIG for s in board.plan.live[section].sections)
        is_named = reference.target.name != section.name and not reference.distance
        if is_listed or not is_named or reference.target.name.startswith("_Z"):
            continue
        if goal in board.places and goal not in board.guessed:
            first = taken.setdefault(board.places[goal], reference)
            if first.goal is not goal and goal.size and first.goal and first.goal.size:
                message = f"{first.goal} and {goal} were folded, though both addresses are taken"
                sites = describe.site(board, first), describe.site(board, reference)
                yield Fault("icf.folds-equals", "safe", message, sites)
