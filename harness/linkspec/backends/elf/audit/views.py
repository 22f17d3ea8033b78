"""Converts the solver's state into `Layout` and `Site` records, for other checks and `explain`."""

from itertools import chain

import numpy as np

from linkmodel.arch.table import Base, Operand
from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import wrapped
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.decode.fields import Fields
from linkspec.backends.elf.audit.decode.tracing import Trace
from linkspec.backends.elf.audit.inputs.inventory import local_targets
from linkspec.backends.elf.audit.inputs.pieces import Reference, Role
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.solver import PlacementSolver
from linkspec.backends.elf.audit.result import Deletions, Layout, Site
from linkspec.backends.elf.audit.sites.identity import Addresses

_MERGE = SHF.MERGE.value


def layout_of(recovery: Recovery, taken: Addresses) -> Layout:
    solver, inventory = recovery.solver, recovery.inventory
    inputs = recovery.plan.inputs
    symbols = {target: stub for target, stubs in taken.items() for stub in stubs if stub}
    for target in recovery.plan.symbols.values():
        section = target.definition.section
        if section is None or section.flags & _MERGE or is_eh_frame(section):
            goal, distance = inventory.goal(target)
            if goal and goal.role is not Role.SECTION and solver.is_certain(goal):
                symbols[target] = solver.places[goal] + distance
    placed, addresses, _ = recovery.certain_sections
    is_placed, starts = (np.zeros(len(inputs.all_sections), kind) for kind in (bool, np.int64))
    is_placed[placed], starts[placed] = True, addresses
    rows = (
        (inputs.number_of[section], slack.start + kept, slack.end - slack.start - kept)
        for section, piece in inventory.sections.items()
        if piece.relaxable and solver.is_certain(piece)
        if (shape := solver.shape_at(piece, solver.places[piece]))
        for slack, kept in zip(piece.relaxable.slacks, shape.lengths, strict=True)
    )
    deletions = wrapped(chain.from_iterable(rows)).reshape(-1, 3).T
    if recovery.confirmed:
        deletions = np.concatenate((deletions, recovery.confirmed.certain_deletions()), axis=1)

    fdes = (fde for fde, _ in inventory.unwindings if fde in solver.places)

    def stub_slot(address: int) -> int | None:
        stub = solver.tracer.stub_at(address)
        return stub.slot if stub else None

    return Layout(
        inputs=inputs,
        is_placed=is_placed,
        starts=starts,
        deletions=Deletions(*deletions[:, deletions[0].argsort(kind="stable")]),
        symbols=symbols,
        frames=recovery.certain_fdes,
        guessed_fdes=wrapped(solver.places[fde] for fde in fdes if not solver.is_certain(fde)),
        slots={slot: site.target.name for slot, site in recovery.slots.items()},
        plt_slots={slot: site.target.name for slot, site in recovery.plt_slots.items()},
        stub_slot=stub_slot,
    )


def address_of(recovery: Recovery, name: str) -> int | None:
    """The address of a global symbol, or else of a local one with that name. None if unknown."""
    plan, solver = recovery.plan, recovery.solver
    target: ResolvedSymbol | None = plan.symbols.get(name)
    if target is None or target.definition.kind is Kind.UNDEFINED:
        target = next(iter(local_targets(plan, name)), None)
    if target is None or target.definition.kind is Kind.ABSOLUTE:
        return target.definition.value if target else None
    goal, distance = recovery.inventory.goal(target)
    if goal is None:
        return None
    if solver.is_certain(goal):
        return solver.address(goal, distance)
    for symbol in recovery.hints.symbols(name):
        start = solver.start_of(goal, distance, symbol.value)
        if not goal.is_thread_local and solver.fits(goal, start) and solver.is_free(goal, start):
            return symbol.value
    return None


def sites_of(recovery: Recovery, section: Section) -> tuple[Site, ...]:
    """Describe each relocation of a live section as the linker applied it."""
    inventory, solver = recovery.inventory, recovery.solver
    pieces = inventory.words.get(section) or list(filter(None, [inventory.whole(section)]))
    if is_eh_frame(section):
        own = (unwinding for unwinding in inventory.unwindings if unwinding.fde.section is section)
        pieces = list({record for unwinding in own for record in unwinding})
        if recovery.confirmed:
            pieces += map(inventory.unit, recovery.confirmed.fixed_records(section))
    for piece in pieces:
        solver.complete(piece)
    return tuple(
        _site(solver, fields, reference, trace)
        for piece in sorted(pieces, key=lambda piece: piece.offset)
        if piece in solver.traces
        for fields in [solver.fields(piece)]
        for reference, trace in zip(piece.references, solver.traces[piece], strict=True)
    )


def _site(solver: PlacementSolver, fields: Fields, reference: Reference, trace: Trace) -> Site:
    row, reading = reference.type, trace.reading
    place = solver.address(reference.piece, reference.offset)
    field = row.decode(solver.memory.read(place, row.size))
    operand = None
    is_changed = fields.is_rewritten(reference) or place in solver.memory.patches
    if reading and not (is_changed or reading.is_rewritten or reading.is_part):
        if row.base is Base.GOT or reading.steps:
            operand = reading.value.number if reading.slot is None else reading.slot
            if row.operand is Operand.TP_OFFSET or row.operand is Operand.DTP_OFFSET:
                is_own = row.operand is Operand.DTP_OFFSET
                origin = solver.memory.tls_block if is_own else solver.memory.thread_pointer
                operand = operand - origin.number & solver.memory.mask
        else:
            base = row.origin(place, 0, field) if row.base is Base.PLACE else 0
            operand = field - reference.relocation.addend + base & solver.memory.mask
    steps = describe.steps(solver, reference, trace)
    offset = describe.symbol_offset(solver, reference)
    if (value := describe.reached(solver, reference, trace, offset)) is not None:
        steps.append(describe.value(solver, value))
    instruction = describe.instruction(solver, reference)
    start, end = reference.span
    span = solver.address(reference.piece, start), solver.address(reference.piece, end)
    relocation, name = reference.relocation, reference.target.name
    return Site(relocation, row.name, name, place, field, operand, instruction, (*steps,), span)
