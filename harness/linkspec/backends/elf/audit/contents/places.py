"""Checks where the pieces were placed: alignment, permissions, padding, overlap and folding."""

from linkmodel.arch.shrinking import Slack
from linkmodel.formats.elf.abi import PF, STB
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.contents.missing import common_rule
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference, Role
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.losing_definitions import LosingDefinitions
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.solver import PlacementSolver, needed_permissions
from linkspec.backends.elf.audit.tally import Fault, Faults

_MOST_OVERLAPS = 200
_LONGEST_QUOTE = 16


def check_places(losers: LosingDefinitions) -> Faults:
    solver = losers.solver
    own = {piece: address for piece, address in solver.places.items() if piece.unit is None}
    for piece, address in own.items():
        if piece in solver.guessed or piece.role in (Role.TABLE, Role.COPY) or not piece.size:
            continue
        if address % piece.align:
            is_common = piece.role is Role.COMMON
            rule = "resolution.common-alignment" if is_common else "layout.alignment"
            message = f"{piece} is at {address:#x}, which is no multiple of {piece.align}"
            yield Fault(rule, "address", message, _reached_by(solver, piece))
        if not solver.is_permitted(piece, address) and (load := solver.memory.load_at(address)):
            lacking = "".join(f.name for f in PF if needed_permissions(piece) & ~load.flags & f)
            where = f"{piece} at {address:#x}"
            message = (
                f"{where} needs {lacking}, but its segment is {load.permissions or 'inaccessible'}"
            )
            yield Fault("layout.permissions", lacking, message, describe.placed_by(solver, piece))
    for piece, votes in solver.votes.items():
        if piece.role is Role.ENTRY and piece not in solver.places:
            for field in (v for voters in votes.values() for v in voters if isinstance(v, str)):
                message = f"{field} does not lead to {describe.quoted(piece.pattern.data)}"
                yield Fault("layout.merged", "export", message)
    for piece in own:
        if piece.relaxable and piece not in solver.guessed:
            for slack in (slack for slack in piece.relaxable.slacks if slack.align):
                yield from _check_padding(solver, piece, slack)
    yield from _check_overlaps(losers)
    if solver.plan.command.icf == "safe":
        from linkspec.backends.elf.audit.contents.safe_folding import check_safe_folding

        yield from check_safe_folding(solver)
    yield from _check_commons(losers.recovery)


def _reached_by(solver: PlacementSolver, piece: Piece) -> tuple[str, ...]:
    """Name a site that refers to the piece. Its bytes alone may not identify it, because equal
    merged entries may lie elsewhere."""
    site = next((voter for voter in solver.voters(piece) if isinstance(voter, Reference)), None)
    if piece.pattern.weight and site:
        return (f"reached by {describe.site(solver, site)}",)
    return describe.placed_by(solver, piece)


def _check_overlaps(losers: LosingDefinitions) -> Faults:
    solver = losers.solver
    done: set[Piece] = set()
    for piece in solver.troubled:
        if not solver.is_certain(piece) or len(done) > _MOST_OVERLAPS:
            continue
        for other in solver.clashes(piece, solver.places[piece]):
            if other in solver.guessed or other in done or piece in done:
                continue
            if piece.role is other.role is Role.TABLE and not solver.votes.keys() & {piece, other}:
                continue  # One table may cover another, as DT_RELA may DT_JMPREL.
            fault = _wrong_winner(losers, piece, other) or _wrong_winner(losers, other, piece)
            yield fault or _overlap(losers, piece, other)
            done.add(other)
        if done.intersection(solver.clashes(piece, solver.places[piece])):
            done.add(piece)


def _wrong_winner(losers: LosingDefinitions, piece: Piece, other: Piece) -> Fault | None:
    """Report an overlap that really means that references to a symbol of `piece` reach a losing
    definition in `other`."""
    solver = losers.solver
    for site in solver.voters(piece):
        if not isinstance(site, Reference) or site.target.definition.bind == STB.LOCAL:
            continue
        target = site.target
        reached = solver.address(piece, site.distance)
        loser = losers.at(target, reached) if target.losers else None
        if loser and loser.piece is other:
            lost, won = loser.definition, target.definition
            offset = describe.symbol_offset(solver, site)
            wrong, right = (describe.definition(target.name, each, offset) for each in (lost, won))
            details = (
                f"reaches  {reached + offset:#x}  {wrong}  {lost.strength}",
                f"should   {right}  {won.strength}",
            )
            return Fault(loser.rule, "loser", describe.site(solver, site), details)
    return None


def _overlap(losers: LosingDefinitions, piece: Piece, other: Piece) -> Fault:
    solver = losers.solver
    first, second = sorted((piece, other), key=solver.places.__getitem__)
    start = solver.places[first]
    details = (*_reached_by(solver, first), *_reached_by(solver, second))
    pair = " and ".join(sorted(map(str, (piece, other))))
    is_twin = (start, first.size) == (solver.places[second], second.size)
    if is_twin and first.pattern.weight and second.pattern.weight:
        message = f"{first} and {second} were folded at {start:#x}, which no option allows"
        return Fault("icf.folds-equals", "unasked", message, details, pair)
    rule = common_rule(losers.recovery, first) if start < solver.places[second] else None
    rule = rule or ("relocation.copy" if first.role is Role.COPY else "layout.no-overlap")
    message = f"{first} ({solver.end(first) - start} bytes at {start:#x}) overlaps {second}"
    message += f" at {solver.places[second]:#x}"
    return Fault(rule, "overlap", message, details, pair)


def _check_padding(solver: PlacementSolver, piece: Piece, slack: Slack) -> Faults:
    """Check alignment padding that the linker shortens, as for R_RISCV_ALIGN. What is left must end
    at the right alignment, and must be no-ops."""
    start, end, _, align = slack
    first, after = solver.address(piece, start), solver.address(piece, end)
    if after % align:
        message = f"{piece.at(end)} is at {after:#x}, which is no multiple of {align}"
        details = (f"of the {end - start} bytes of padding before it, {after - first} were kept",)
        yield Fault("layout.alignment", "padding", message, details)
    kept = solver.memory.read(first, after - first)
    # Padding that follows data is never executed.
    is_after_data = piece.relaxable and first % piece.relaxable.unit
    is_as_it_was = piece.section and kept == piece.section.data[start:end]
    if not (is_after_data or is_as_it_was or solver.tracer.cpu.is_padding(kept)):
        message = f"the padding at {piece.at(start)}, at {first:#x}, is not made of no-ops"
        details = (f"holds    {kept[:_LONGEST_QUOTE].hex(' ')}",)
        yield Fault("layout.contents", "padding", message, details)


def _check_commons(recovery: Recovery) -> Faults:
    """Find COMMON symbols with too little room or alignment, where the bytes do not show it.

    This relies on the output's symbol table. An entry is trusted only if the references agree with
    its address or, if there are no references, it lies in zeroed memory that nothing else uses."""
    solver, hints = recovery.solver, recovery.hints
    for target in recovery.plan.symbols.values():
        is_common = target.definition.kind is Kind.COMMON and not recovery.plan.is_ambiguous(target)
        if not (is_common and target.losers):
            continue
        piece = recovery.inventory.commons[target.definition]
        symbols = [] if piece.is_thread_local else hints.symbols(target.name)
        if len(symbols) != 1:
            continue
        (symbol,) = symbols
        if solver.votes.get(piece):
            is_verified = solver.places.get(piece) == symbol.value and piece not in solver.troubled
        else:
            is_free = not solver.occupancy.within(symbol.value, 1)
            is_verified = is_free and solver.memory.read(symbol.value, 1) == b"\0"
            if is_verified and symbol.value % piece.align:
                message = f"{piece} is at {symbol.value:#x}, which is no multiple of {piece.align}"
                yield Fault("resolution.common-alignment", "address", message)
        room = hints.room_after(symbol) if is_verified and symbol.size < piece.size else None
        rule = common_rule(recovery, piece)
        if rule and room is not None and room < piece.size:
            message = f"{piece} at {symbol.value:#x} has {room} bytes, and needs {piece.size}"
            yield Fault(rule, "room", message, subject=str(piece))
