"""Infers the GOT's address and the global pointer from the sites that are relative to them.

If no code loads the GOT's address, its value makes no difference at run time, and GNU ld even drops
a GOT that has no entries. So any value is right, as long as all the sites agree on it. An earlier
stage of firmware may set the global pointer to its symbol's value. So sites that use the global
pointer must also agree with that symbol, and are unchecked if there is none.
"""

from collections import defaultdict
from collections.abc import Iterator

from linkmodel.arch.table import Operand
from linkspec.backends.elf.audit.decode.values import NoBase
from linkspec.backends.elf.audit.inputs.pieces import GOT_SYMBOL, Reference, Role
from linkspec.backends.elf.audit.layout.name_bounds import bounds_of
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.ownership import Freedom, free
from linkspec.backends.elf.audit.tally import Fault, Faults

ImpliedBases = dict[str, list[range]]
"""For each base that was inferred, the fields that imply its value. The list is empty if the value
comes from a site that refers to the base's own symbol."""


def adopt_implied_bases(recovery: Recovery) -> ImpliedBases:
    """Infer the bases that are still unknown. If there are any, recover the layout again."""
    solver, values, found = recovery.solver, recovery.memory.bases.values, ImpliedBases()
    if (got := _contradicting_got(recovery)) is not None:
        recovery.memory.bases.named_got = values[GOT_SYMBOL] = got
        found[GOT_SYMBOL] = []
    for name in [name for name, value in values.items() if value is None]:
        if (named := solver.inventory.names.get(name)) in solver.places:
            values[name], found[name] = solver.places[named], []
            continue
        if name != GOT_SYMBOL and not recovery.memory.bases.listed(name):
            continue
        troubled = ((site, trace.trouble) for site, trace in solver.sites())
        sites = [s for s, why in troubled if isinstance(why, NoBase) and why.name == name]
        values[name] = 0  # With a base of 0, each site misses its target by the true base.
        solver.tracer.reader.forget_sequences()
        voters: defaultdict[int, list[range]] = defaultdict(list)
        for site in sites:
            start = solver.address(site.piece, site.offset)
            for value in _implied_by(recovery, site):
                voters[value & recovery.memory.mask].append(range(start, start + site.type.size))
        values[name] = best = max(voters, key=lambda value: len(voters[value]), default=None)
        if best is not None:
            found[name] = voters[best]
    return found


def _contradicting_got(recovery: Recovery) -> int | None:
    """The value that sites give the GOT's symbol, if other sites were read with another value."""
    bases, named = recovery.memory.bases, recovery.inventory.names.get(GOT_SYMBOL)
    if named is None or bases.named_got is not None or not recovery.solver.is_certain(named):
        return None
    got = recovery.solver.places[named]
    return None if bases.assumed_got in (None, got) else got


def _implied_by(recovery: Recovery, site: Reference) -> Iterator[int]:
    """The values of the base that would make this site right."""
    solver, memory, target = recovery.solver, recovery.memory, _target_of(recovery, site)
    if target is None:
        return
    fields = solver.fields(site.piece)
    if site.type.operand is Operand.GOT_SLOT and not fields.is_rewritten(site):
        # Any word that holds the target's address may be the slot.
        held = (target & memory.mask).to_bytes(memory.word_size, "little")
        for load in memory.image.loads:
            slots = memory.find(held, load.vaddr, load.end)
            yield from (slot - fields.whole(site).number for slot in slots)
        return
    traces = solver.trace(site.piece, solver.places[site.piece])
    trace = dict(zip(site.piece.references, traces, strict=True))[site]
    if trace.claim is not None:
        yield target - (trace.claim + site.distance)


def _target_of(recovery: Recovery, site: Reference) -> int | None:
    goal = site.goal
    if goal and recovery.solver.is_certain(goal):
        return recovery.solver.address(goal, site.distance)
    bounds = bounds_of(recovery, goal.name) if goal and goal.role is Role.NAME else None
    return bounds[0] + site.distance if bounds and bounds[0] == bounds[1] else None


def check_implied_bases(recovery: Recovery, implied: ImpliedBases) -> Faults:
    bases = recovery.memory.bases
    for name, fields in implied.items():
        value, listed = bases.values[name], bases.listed(name)
        if listed and value not in listed:
            message = f"in .symtab, {name} is {min(listed):#x}, but the code counts from {value:#x}"
            yield Fault("table.symbols", "base", message)
        elif len(fields) == 1 and not listed:
            yield free(Freedom.ONLY_USE_OF_GOT, fields[0].start, len(fields[0]))
