"""Checks the header fields that hold a symbol's address, and the linker-defined symbols."""

from linkspec.backends.elf.audit.decode.values import Value
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.name_bounds import bounds_of
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.seeds import header_fields
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "resolution.linker-made"


def check_header_fields(recovery: Recovery) -> Faults:
    solver = recovery.solver
    for field, holds, target in header_fields(recovery.plan, recovery.memory.image):
        goal, distance = recovery.inventory.goal(target)
        if goal is None or goal not in solver.places:
            continue
        address = solver.address(goal, distance) & solver.memory.mask

        start = solver.start_of(goal, distance, holds) if holds and goal in solver.guessed else None
        if holds == address or (start is not None and solver.fits(goal, start)):
            continue
        rule = "layout.init-order" if field.startswith("DT_") else "structure.entry"
        here = solver.memory.here
        is_at = "nothing" if holds is None else describe.value(solver, Value(holds, here))
        should = f"{address:#x}  {describe.definition(target.name, target.definition)}"
        details = f"reaches  {is_at}", f"should   {should}"
        yield Fault(rule, field, f"{field} is not {target.name}", details)


def check_linker_defined(recovery: Recovery) -> Faults:
    solver = recovery.solver
    for name, piece in list(recovery.inventory.names.items()):
        usual = recovery.plan.arch.gnu_aliases.get(name, name)
        bounds = bounds_of(recovery, usual) if solver.is_certain(piece) else None
        if bounds and not bounds[0] <= solver.places[piece] <= bounds[1]:
            low, high = bounds
            wanted = f"{low:#x}" if low == high else f"between {low:#x} and {high:#x}"
            message = f"{name} is {solver.places[piece]:#x}, and should be {wanted}"
            yield Fault(_RULE, name, message, describe.placed_by(solver, piece))
