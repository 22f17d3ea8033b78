"""A COMMON variable that was given too little room or alignment, where no byte happens to show it.

The output's tables are believed only if they put the variable where the references do, or, for
one that nothing refers to, in zeroed memory that nothing else takes.
"""

from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.contents.missing import common_rule
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.tally import Fault, Faults


def check_commons(recovery: Recovery, hints: Hints) -> Faults:
    solver = recovery.solver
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
