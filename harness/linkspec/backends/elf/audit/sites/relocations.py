"""Checks every relocation against the recovered layout, and names the rule that a wrong one breaks.

Wrong sites are grouped by target, and then by rule and relocation type, so that one cause gives one
finding.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Base, BranchStub, Effect, Operand
from linkmodel.formats.elf.abi import STB, STT
from linkmodel.formats.elf.read import demangle
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.decode.tracing import Trace, has_same_low_bits
from linkspec.backends.elf.audit.decode.values import Broken, Unknown, Unreadable, Value
from linkspec.backends.elf.audit.inputs.pieces import GOT_SYMBOL, Piece, Reference, Role
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.losing_definitions import (
    LosingDefinition,
    LosingDefinitions,
)
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.solver import PlacementSolver
from linkspec.backends.elf.audit.symbol_attributes import versioned
from linkspec.results import Finding

GUESSED = "the section could lie in several places"
_MOST_SITES_NAMED = 3
_MOST_SITES_DESCRIBED = 1000
_MOST_TARGETS = 400


class WrongSite(NamedTuple):
    reference: Reference
    trace: Trace


def wrong_sites(recovery: Recovery, unchecked: Counter[str]) -> Iterator[WrongSite]:
    """Yield the sites that are certainly wrong, and count in `unchecked` those that may be."""
    solver = recovery.solver
    for reference, trace in solver.disagreeing_sites():
        if isinstance(trace.trouble, Unreadable):
            unchecked[str(trace.trouble)] += 1
        elif is_other_copy(recovery, reference, trace) or wraps_round(solver, reference, trace):
            pass
        elif _may_be_thunk(solver, reference, trace):
            unchecked["a thunk that the audit cannot evaluate"] += 1
        elif reference.piece in solver.guessed or _may_be_right(solver, reference, trace):
            unchecked[GUESSED] += 1
        elif _may_be_unloaded(solver, reference, trace):
            unchecked["the script may have left the target out of memory"] += 1
        else:
            yield WrongSite(reference, trace)


def wraps_round(solver: PlacementSolver, reference: Reference, trace: Trace) -> bool:
    """Whether the field holds the low bits of an out-of-range value that its type tolerates."""
    row, goal, target, reading = reference.type, reference.goal, reference.target, trace.reading
    if row.tolerated is None or reading is None or target.preemptible:
        return False
    if goal and solver.is_certain(goal):
        wanted = Value(solver.address(goal, reference.distance), solver.memory.here)
    elif target.is_constant:
        wanted = Value(target.definition.value)
    else:
        return False
    place, error = solver.address(reference.piece, reference.offset), reading.value.minus(wanted)
    value = row.compute(wanted.number, reference.relocation.addend, place, 0)
    is_tolerated = row.tolerates(signed(value, 8 * solver.memory.word_size))
    return is_tolerated and not error.terms and has_same_low_bits(reference, reading, error.number)


def _may_be_right(solver: PlacementSolver, reference: Reference, trace: Trace) -> bool:
    goal, claim = reference.goal, solver.claimed(reference, trace)
    return bool(goal in solver.guessed and goal and claim is not None and solver.fits(goal, claim))


def _may_be_unloaded(solver: PlacementSolver, reference: Reference, trace: Trace) -> bool:
    goal = reference.goal
    if not solver.plan.script.source.obstacles or goal is None or goal in solver.places:
        return False
    return goal.role is not Role.ENTRY or not solver.memory.load_at(trace.claim or 0)


def _may_be_thunk(solver: PlacementSolver, reference: Reference, trace: Trace) -> bool:
    """Whether a branch that cannot reach its target leads to unknown code outside every input."""
    goal, row, addend = reference.goal, reference.type, reference.relocation.addend
    if row.branch_stub is not BranchStub.THUNK or trace.reading is None:
        return False
    place, reached = solver.address(reference.piece, reference.offset), trace.reading.value.number
    if goal and goal in solver.places and not reference.target.preemptible:
        distance = row.compute(solver.address(goal, reference.distance), addend, place, 0)
        is_far = not (row.fits(distance) and row.is_aligned(distance))
    else:
        ends = (end for load in solver.memory.image.loads for end in (load.vaddr, load.end))
        is_far = not all(row.fits(end - place) for end in ends)
    reached += addend + row.ahead
    is_free = not solver.occupancy.within(reached, 1)
    return is_far and is_free and solver.tracer.stubs.may_be_thunk(reached)


def is_other_copy(recovery: Recovery, reference: Reference, trace: Trace) -> bool:
    """Whether the site leads to an identical copy of its goal.

    That is right for a merged string, and for the exception table of a function that ICF folded."""
    solver, goal, claim = recovery.solver, reference.goal, trace.claim
    if goal is None or claim is None or goal.section is None:
        return False
    if goal.role is Role.ENTRY and reference.target.is_local:
        is_aligned = claim % goal.align == 0
        return is_aligned and solver.fits(goal, claim) and not solver.clashes(goal, claim)
    if reference.piece.role is not Role.FRAME or recovery.plan.command.icf == "none":
        return False
    solver.complete(goal)
    start = reference.distance + reference.relocation.addend
    file, frames = recovery.plan.live[goal.section], reference.piece.section
    own = {
        n: s.value for n, s in enumerate(file.symbols) if s.section_number == goal.section.number
    }
    pointers = (r for r in (frames.relocations if frames else ()) if r.symbol in own)
    starts = (*own.values(), *(own[r.symbol] + r.addend for r in pointers))
    end = min((other for other in starts if other > start), default=goal.size)
    fields = [r.offset + r.type.size for r in goal.references if start <= r.offset < end]
    end = max((start + len(goal.section.data[start:end].rstrip(b"\0")), *fields))
    table = recovery.inventory.part(goal.section, start, end)
    table.align = 1
    return solver.fits(table, claim + start) and solver.holds_at(table, claim + start)


def site_findings(losers: LosingDefinitions, sites: list[WrongSite]) -> list[Finding]:
    by_target: dict[object, list[WrongSite]] = {}
    for site in sites:
        target = site.reference.target
        key = (site.reference.goal if target.is_local else None) or target
        by_target.setdefault(key, []).append(site)
    causes: dict[tuple[str, object], list[WrongSite]] = {}
    for count, group in enumerate(by_target.values()):
        loser = _loser_reached(losers, group[0]) if count < _MOST_TARGETS else None
        rule = loser.rule if loser else _rule(losers.solver, group[0], count < _MOST_TARGETS)
        causes.setdefault((rule, None if loser else group[0].reference.type), []).extend(group)
    return [_finding(losers, rule, group) for (rule, _), group in causes.items()]


def _loser_reached(losers: LosingDefinitions, site: WrongSite) -> LosingDefinition | None:
    value = describe.reached(losers.solver, *site)
    if value is None or site.reference.target.definition.bind == STB.LOCAL:
        return None
    loser = losers.at(site.reference.target, value.number)
    return None if loser and loser.piece is site.reference.goal else loser


def is_folded(solver: PlacementSolver, piece: Piece) -> bool:
    """Whether ICF has given another section the same address as this piece, or as its function."""
    if piece.role is Role.FRAME:
        function = piece.references[0].goal
        return bool(function and function in solver.places and is_folded(solver, function))
    here = solver.occupancy.within(solver.places[piece], piece.size, piece.is_thread_local)
    address = solver.places[piece]
    return sum(p.role is Role.SECTION and solver.places[p] == address for p in here) > 1


def _reaches_same_name(solver: PlacementSolver, site: WrongSite) -> bool:
    """Whether a reference to a local symbol reaches another file's symbol of the same name."""
    target, reading = site.reference.target, site.trace.reading
    if reading is None or target.definition.bind != STB.LOCAL:
        return False
    address = reading.value.number
    for piece in solver.occupancy.within(address, 1, target.definition.is_thread_local):
        section = piece.section
        if piece.role is Role.SECTION and section and section.file != target.definition.file:
            file, offset = solver.plan.live[section], describe.input_offset(solver, piece, address)
            symbols = enumerate(file.symbols)
            here = (n for n, s in symbols if (file.section_of(s), s.value) == (section, offset))
            is_sections_name = offset == 0 and target.name == section.name
            return is_sections_name or target.name in map(file.symbol_name, here)
    return False


def _uses_copy(solver: PlacementSolver, reference: Reference) -> bool:
    """Whether the site relies on a copy relocation. One that the loader fills need not."""
    goal = reference.goal
    if goal is None or goal.role is not Role.COPY:
        return False
    is_patched = solver.address(reference.piece, reference.offset) in solver.memory.patches
    return goal in solver.places or not (is_patched or reference.type.operand is Operand.GOT_SLOT)


def _is_beyond_field(solver: PlacementSolver, reference: Reference) -> bool:
    """Whether an instruction's field cannot hold the distance to its target in this layout, because
    that is too long or is misaligned."""
    goal, row = reference.goal, reference.type
    is_distance = row.operand is Operand.SYMBOL and row.base is Base.PLACE
    if not (is_distance and row.immediate) or reference.is_call or reference.is_to_ifunc:
        return False
    if goal is None or goal.role is not Role.SECTION or goal not in solver.places:
        return False
    target = solver.address(goal, reference.distance)
    place, addend = solver.address(reference.piece, reference.offset), reference.relocation.addend
    targets = (target & ~1, target | 1) if row.states else (target,)  # With either Thumb bit.
    values = (row.compute(each, addend, place, 0) for each in targets)
    distances = (signed(value, 8 * solver.plan.arch.slot_size) for value in values)
    return not any(row.fits(each) and row.is_aligned(each) for each in distances)


def _rule(solver: PlacementSolver, site: WrongSite, is_thorough: bool) -> str:
    """The most specific rule that a wrong site breaks. `is_thorough` allows the slow tests."""
    reference, trace = site
    goal, row, reading = reference.goal, reference.type, trace.reading
    sites = (reference, *(reading.steps if reading else ()))
    if solver.plan.command.icf != "none" and any(is_folded(solver, s.piece) for s in sites):
        return "icf.folds-equals"
    if isinstance(trace.trouble, Broken) and trace.trouble.rule:
        return trace.trouble.rule
    if goal and reading and (claim := solver.claimed(reference, trace)) is not None:
        has_state = row.states and (row.ahead or reference.target.definition.type == STT.FUNC)
        if has_state and goal in solver.places and abs(claim - solver.places[goal]) == 1:
            return "relocation.interworking"
        is_narrow = row.size < solver.plan.arch.word_size and goal in solver.places
        if is_narrow and has_same_low_bits(reference, reading, claim - solver.places[goal]):
            return "relocation.overflow"
        if is_thorough and _reaches_same_name(solver, site):
            return reference.target.rule
    is_preemptible_call = reference.is_call and reference.target.preemptible
    kinds = (
        ("relocation.tls", row.operand.is_thread_local),
        ("relocation.ifunc", reference.is_to_ifunc),
        ("unwind.frames", reference.piece.role is Role.FRAME),
        ("layout.merged", goal and goal.role is Role.ENTRY),
        ("relocation.copy", _uses_copy(solver, reference)),
        (reference.target.rule, goal and goal.role is Role.NAME and not goal.name.count(":")),
        ("relocation.relaxation", reading and reading.is_rewritten),
        ("plt.call", trace.stub is not None or is_preemptible_call),
        ("got.slot", row.operand is Operand.GOT_SLOT),
        ("relocation.overflow", _is_beyond_field(solver, reference)),
    )
    return next((rule for rule, applies in kinds if applies), "relocation.value")


def _finding(losers: LosingDefinitions, rule: str, group: list[WrongSite]) -> Finding:
    solver = losers.solver
    reference, trace = group[0]
    partners = (s for s in (trace.reading.steps if trace.reading else ()) if s is not reference)
    route = [f"with     {describe.site(solver, partner)}" for partner in partners]
    route += (f"via      {step}" for step in describe.steps(solver, reference, trace))
    value, loser = describe.reached(solver, reference, trace), _loser_reached(losers, group[0])
    offset = describe.symbol_offset(solver, reference)
    ends = [*_reaches_and_should(solver, group[0], loser, offset)]
    plain_ends = [*_reaches_and_should(solver, group[0], loser, 0)] if offset else ends
    if not loser and (mistake := _addend_mistake(solver, group[0])):
        ends.append(mistake)
    details = []
    if isinstance(trace.trouble, Broken) and not loser and (trace.trouble.rule or value is None):
        details.append(f"it {trace.trouble}")
    if reference.goal and trace.claim is not None:
        details += describe.placed_by(solver, reference.goal)
    if anchor := losers.recovery.inventory.names.get(_anchor(solver, reference, trace) or ""):
        details += describe.placed_by(solver, anchor)
    if reference.piece.role is Role.SECTION:
        details += describe.placed_by(solver, reference.piece)
    if others := [str(site.reference) for site in group[1 : 1 + _MOST_SITES_NAMED]]:
        rest = len(group) - 1 - len(others)
        details.append(f"also at  {', '.join(others)}" + (f" and {rest} more" if rest else ""))
    described = [_finding(losers, rule, [site]) for site in group[1:_MOST_SITES_DESCRIBED]]
    named = (str(site.reference) for site in group[_MOST_SITES_DESCRIBED:])
    described += (Finding(rule, name, subject=name) for name in named)
    message = describe.site(solver, reference)
    kind = "" if loser else solver.plan.arch.relocation_name(reference.relocation.type)
    return Finding(
        rule,
        message,
        (*route, *ends, *details),
        subject=str(reference),
        others=(*described,),
        kind=kind,
        details_without_offset=(*route, *plain_ends, *details) if ends != plain_ends else (),
    )


def _reaches_and_should(
    solver: PlacementSolver, site: WrongSite, loser: LosingDefinition | None, offset: int
) -> Iterator[str]:
    reference = site.reference
    value, should = describe.reached(solver, *site, offset), _should(solver, reference, offset)
    if value is not None and loser:
        definition = describe.definition(reference.target.name, loser.definition, offset)
        reaches = f"{value.number:#x}  {definition}"
        width = max(len(reaches), len(should))
        yield f"reaches  {reaches:{width}}  {loser.definition.strength}"
        should = f"{should:{width}}  {reference.target.definition.strength}"
    elif value is not None:
        yield f"reaches  {describe.value(solver, value)}"
    if reference.type.effect is Effect.SET and reference.type.operand is not Operand.PAIRED:
        yield f"should   {should}"


def _addend_mistake(solver: PlacementSolver, site: WrongSite) -> str | None:
    """Point out a site that is wrong by exactly its addend."""
    reference, reading = site.reference, site.trace.reading
    goal, target, addend = reference.goal, reference.target, reference.relocation.addend
    if reading is None or not addend:
        return None
    if reading.value.key_of(Unknown.IMPORT) is not None:
        right = 0
    elif goal and goal in solver.places:
        right = solver.address(goal, reference.distance)
    elif target.is_constant:
        right = target.definition.value
    else:
        return None
    error = signed(reading.value.number - right & solver.memory.mask, 8 * solver.memory.word_size)
    how = {-addend: "left out", addend: "added twice"}.get(error)
    return how and f"the error equals the addend, {addend:#x}, which may have been {how}"


def _anchor(solver: PlacementSolver, reference: Reference, trace: Trace) -> str | None:
    """The symbol of the base that the site is relative to: the GOT or global pointer, if any."""
    stub = None if trace.stub is None else solver.tracer.stub_at(trace.stub)
    if reference.type.base is Base.GOT or (stub and stub.needs_got):
        return GOT_SYMBOL
    cpu, last = solver.tracer.cpu, (reference, *(trace.reading.steps if trace.reading else ()))[-1]
    code = solver.memory.read(solver.address(last.piece, last.offset), cpu.longest)
    instruction = cpu.decode(code)
    if instruction and cpu.global_pointer and instruction.base == cpu.global_pointer.register:
        return solver.plan.arch.global_pointer
    return None


def _should(solver: PlacementSolver, reference: Reference, offset: int) -> str:
    """Describe what the site should reach, which is `offset` bytes past its target."""
    target, goal = reference.target, reference.goal
    definition = target.definition
    name = describe.definition(describe.target_name(solver, reference), definition, offset)
    if reference.type.operand is Operand.SIZE:
        whole = describe.definition(describe.target_name(solver, reference), definition)
        return f"{definition.size + offset:#x}  the size of {whole} {describe.plus(offset)}".strip()
    if target.preemptible and not (goal and goal.role is Role.COPY and goal in solver.places):
        name = versioned(demangle(target.name), target.version, is_hidden=True)
        return f"{describe.definition(name, definition, offset)}  as the loader finds it"
    if definition.kind in (Kind.ABSOLUTE, Kind.UNDEFINED) and goal is None:
        number = definition.value + offset & solver.memory.mask
        return f"{number:#x}  {name}, which is {definition.kind.value}"
    if goal and goal.role is Role.ENTRY:
        name = f"{describe.quoted(goal.pattern.data)}{describe.plus(offset)} of {goal}"
    if goal is None or goal not in solver.places:
        return name
    address = solver.address(goal, reference.distance) + describe.aim(solver, reference)
    if goal.is_thread_local:
        return f"TLS{Value(address).minus(solver.memory.tls_block).number + offset:+#x}  {name}"
    if definition.type == STT.GNU_IFUNC:
        return f"what {address:#x} returns{describe.plus(offset)}"
    return f"{address + offset & solver.memory.mask:#x}  {name}"
