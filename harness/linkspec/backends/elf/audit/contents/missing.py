"""Diagnoses a live piece that was not found: it may be changed, cut short or missing."""

from contextlib import suppress
from itertools import islice

from linkmodel.formats.elf.abi import SFRAME, SHF, SHT
from linkmodel.formats.elf.records import Segment
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference, Role
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.losing_definitions import LosingDefinitions
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.search import TooCostly
from linkspec.backends.elf.audit.layout.solver import TELLING_BYTES, PlacementSolver
from linkspec.backends.elf.audit.segments.program_headers import describe as describe_load
from linkspec.backends.elf.audit.tally import Fault

_MOST_HITS = 8
_MOST_BYTES_CUT = 1 << 16


def why_lost(losers: LosingDefinitions, piece: Piece) -> Fault | None:
    """Return the fault that explains why a piece was not found.

    Returns None if no fault can be proved, or if the references to the piece are what is wrong."""
    recovery, solver = losers.recovery, losers.solver
    votes = _sure_votes(solver, piece)
    for address, voter in votes:
        site = voter if isinstance(voter, Reference) else None
        if site and losers.at(site.target, _reached(solver, site, address)):
            return None
    if piece.section and (piece.section.type == SHT.NOTE or piece.section.name == SFRAME):
        return None  # A linker that knows the format may rewrite it.
    if piece.is_blank:
        return _diagnose_zeros(recovery, piece, votes)
    if piece not in recovery.absent:
        return None
    lines = _describe_vote(solver, *votes[0]) if votes else ()
    command = recovery.plan.command
    if command.icf != "none" and votes:
        sharing = solver.occupancy.within(votes[0][0], 1)
        if other := next((p for p in sharing if solver.places[p] == votes[0][0]), None):
            message = f"{piece} was folded into {other}, whose bytes differ"
            return Fault("icf.folds-equals", "bytes", message, lines)
    if short := _cut_short(solver, piece, [address for address, _ in votes]):
        return short
    with suppress(TooCostly):
        if damage := _damage(recovery, piece, [address for address, _ in votes]):
            return damage
    rule = "layout.contents"
    if command.gc_sections:
        rule = "gc.link-order" if piece.flags & SHF.LINK_ORDER else "gc.keeps-reachable"
    if not piece.pattern.weight:
        goals = filter(None, (reference.goal for reference in piece.references))
        if any(goal in recovery.absent and goal.pattern.weight for goal in goals):
            return None  # It points at a section that is damaged or gone, which is the cause.
        message = f"no place in the output holds {piece} with its relocations right"
        sites = [describe.site(solver, reference) for reference in piece.references[:3]]
        return Fault(rule, "relocated", message, (*lines, *sites))
    return Fault(rule, "missing", f"{piece} ({piece.size} bytes) is not in the output", lines)


def _reached(solver: PlacementSolver, site: Reference, voted: int) -> int:
    """Return the address at which a site puts its symbol."""
    if site.goal is None or site.goal.relaxable is None:
        return voted + site.distance
    claim = solver.traces[site.piece][site.piece.references.index(site)].claim
    return (voted if claim is None else claim) + site.distance & solver.memory.mask


def _sure_votes(solver: PlacementSolver, piece: Piece) -> list[tuple[int, Reference | str]]:
    """Return the best-supported addresses for a piece, each with a site or a header field that
    implies it. Sites in sections whose own place is a guess do not count."""
    return [
        (address, voter)
        for address in solver.best_voted(piece)
        for voter in list(solver.votes[piece][address])[:1]
        if isinstance(voter, str) or voter.piece not in solver.guessed
    ]


def _describe_vote(
    solver: PlacementSolver, address: int, voter: Reference | str
) -> tuple[str, ...]:
    who = voter if isinstance(voter, str) else describe.site(solver, voter)
    there = solver.occupancy.within(address, 1)
    return f"{who}  puts it at {address:#x}", *(f"{piece} is loaded there" for piece in there[:1])


def _cut_short(solver: PlacementSolver, piece: Piece, voted: list[int]) -> Fault | None:
    """Report a piece that is in the file, and would be loaded if a p_filesz were larger."""
    image, pattern = solver.memory.image, piece.pattern
    for load in sorted(image.loads, key=lambda load: -load.offset):
        end = load.offset + load.filesz
        offsets = [address - load.vaddr + load.offset for address in voted]
        if pattern.weight >= TELLING_BYTES and not voted:
            within, needle = pattern.needles()[0]
            first = max(load.offset, end - piece.size + 1) + within
            last = end + piece.size + _MOST_BYTES_CUT
            offsets.append(image.data.find(needle, first, last) - within)
        for offset in offsets:
            stored = image.data[offset : offset + piece.size]
            is_cut = load.offset <= offset < end + _MOST_BYTES_CUT and end < offset + piece.size
            is_known = pattern.weight or offset <= end  # Without fixed bytes, it must be near.
            if is_cut and is_known and len(stored) == piece.size and pattern.matches(stored):
                message = f"{piece} ({piece.size} bytes) is in the file at {offset:#x}, but "
                message += f"{describe_load(load)} has p_filesz {load.filesz:#x} and ends too soon"
                needed = offset + piece.size - load.offset
                details = (f"to hold it, p_filesz and p_memsz must be at least {needed:#x}",)
                return Fault("layout.contents", "cut-short", message, details, f"{piece} is cut")
    return None


def _damage(recovery: Recovery, piece: Piece, voted: list[int]) -> Fault | None:
    """Report a piece that is in the output with some of its bytes changed."""
    solver, finder, pattern = recovery.solver, recovery.finder, piece.pattern
    gaps, most = list(finder.gaps(piece)), _MOST_HITS * (_MOST_HITS if piece.relaxable else 1)
    found = [
        address
        for needle in finder.needles(piece)
        for address in islice(finder.hits(piece, needle, gaps), most)
        if pattern.weight >= 2 * TELLING_BYTES
    ]
    near = []
    for address in dict.fromkeys((*voted, *found)):
        stored = _stored(solver, piece, address)
        if stored is not None and solver.is_free(piece, address):
            differences = pattern.differences(stored)
            near.append((len(differences) - differences.count(0), address, differences, stored))
    if not near:
        return None
    count, address, differences, stored = min(near)
    offset = len(differences) - len(differences.lstrip(b"\0"))
    # If relaxation deleted the wrong bytes, everything after them is shifted. Then only the bytes
    # before the first difference can identify the piece.
    is_out_of_step = piece.relaxable and offset - pattern.data.count(0, 0, offset) >= TELLING_BYTES
    if not count or (count > max(pattern.weight // 2, 1) and not is_out_of_step):
        return None
    at, holds = address + offset, (stored[offset : offset + 1] or b"\0")[0]
    if piece.relaxable:
        code = solver.memory.read(address, piece.size)
        at = address + piece.relaxable.unfold(code, address)[1].moved(offset)
    message = f"{piece.at(offset)} at {at:#x} was changed, and no relocation asks it"
    details = [f"holds    {holds:02x}", f"should   {holds ^ differences[offset]:02x}"]
    if count > 1:
        details.append(f"and {count - 1} more bytes of the section")
    if piece.relaxable and count > 1:
        details.append("as if bytes were deleted that have to stay")
    return Fault("layout.contents", "changed", message, tuple(details))


def _stored(solver: PlacementSolver, piece: Piece, address: int) -> bytes | None:
    """Return the output's byte for each byte of the piece, supposing that it is at this address."""
    if piece.relaxable is None:
        return solver.memory.stored(address, piece.size, piece.is_thread_local)
    code = solver.memory.read(address, piece.size)
    return piece.relaxable.unfold(code, address)[0] if code else None


def _diagnose_zeros(
    recovery: Recovery, piece: Piece, votes: list[tuple[int, Reference | str]]
) -> Fault | None:
    """Diagnose a piece that is all zeros, such as `.bss` or a COMMON symbol."""
    solver, memory, finder = recovery.solver, recovery.memory, recovery.finder
    rule = "structure.tls" if piece.is_thread_local else "layout.bss"
    if not votes:
        may_be_dropped = piece.role is Role.COMMON and recovery.plan.command.gc_sections
        with suppress(TooCostly):
            needs_room = piece.size and not (may_be_dropped or solver.votes.get(piece))
            if needs_room and not any(finder.gaps(piece)):
                message = f"there is no room for the {piece.size} zero bytes of {piece}"
                details = ("the p_memsz of no writable segment leaves that much",)
                return Fault(common_rule(recovery, piece) or rule, "room", message, details)
        return None
    address, voter = votes[0]
    lines = _describe_vote(solver, address, voter)
    segments = finder.segments(piece) if piece.is_thread_local else memory.image.segments
    reach = 2 * max(memory.arch.page_size, piece.align)
    if solver.occupancy.within(address, 1, piece.is_thread_local):
        return None
    before = (segment for segment in finder.segments(piece) if segment.vaddr <= address)
    if (load := max(before, key=lambda s: s.vaddr, default=None)) and not piece.is_thread_local:
        lines += _wrong_field(load, address, piece.size)
    if memory.stored(address, piece.size, piece.is_thread_local) is not None:
        message = f"{piece} at {address:#x} is not loaded as zeros"
        return Fault(rule, "zero", message, lines) if solver.is_permitted(piece, address) else None
    if memory.stored(address, 1, piece.is_thread_local) is not None:
        message = f"{piece} ({piece.size} bytes at {address:#x}) runs past its segment's end"
        return Fault(common_rule(recovery, piece) or rule, "end", message, lines)
    if any(0 <= address - segment.end <= reach for segment in segments):
        message = f"{piece}, put at {address:#x}, lies in no segment's p_memsz"
        return Fault(rule, "end", message, lines)
    return None


def _wrong_field(load: Segment, address: int, size: int) -> tuple[str, ...]:
    """Say which field of the segment keeps these bytes from being loaded as zeros."""
    start, name = address - load.vaddr, describe_load(load)
    if start + size > load.memsz:
        return (f"{name} has p_memsz {load.memsz:#x}, and would need {start + size:#x}",)
    if start < load.filesz:
        return (f"{name} has p_filesz {load.filesz:#x}, so it is read from the file",)
    return ()


def common_rule(recovery: Recovery, piece: Piece) -> str | None:
    """For a COMMON symbol with too little room, return the rule that a linker breaks by using the
    size of one of its smaller definitions. None if there is no such definition."""
    if piece.role is not Role.COMMON:
        return None
    for target in recovery.plan.symbols.values():
        if recovery.inventory.commons.get(target.definition) is piece:
            smaller = [loser for loser in target.losers if loser.size < piece.size]
            if smaller:
                is_common = any(loser.kind is target.definition.kind for loser in smaller)
                return "resolution.common-largest" if is_common else target.rule
    return None
