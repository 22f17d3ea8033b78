"""Checks calls that a linker may redirect, and options that make it rewrite code.

A call is *diverted* if it does not go to its symbol. `--branch-to-branch` lets a call skip a jump,
and a split-stack function may call `__morestack_non_split` in place of `__morestack`.
"""

from linkmodel.arch.conventions import conventions_of
from linkmodel.arch.table import Operand
from linkmodel.formats.elf.properties import is_x86
from linkmodel.formats.elf.tables import distinct
from linkmodel.link.check.split_stacks import MORE_STACK, MORE_STACK_NON_SPLIT
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.decode.diversions import jump_length, split_function, target_offset
from linkspec.backends.elf.audit.decode.tracing import Trace
from linkspec.backends.elf.audit.decode.values import Broken, Unreadable
from linkspec.backends.elf.audit.effects.order import addresses_of
from linkspec.backends.elf.audit.effects.request import Request
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference
from linkspec.backends.elf.audit.inputs.removable_pads import ENDBR64, removable_pads
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.solver import PlacementSolver
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.recover.pattern import Span

_MOST_JUMPS = 16
_CALL, _INDIRECT, _LEA, _STC = 0xE8, 0xFF, 0x8D, 0xF9
_NOP, _ADDR32 = 0x90, 0x67


def settle_diversions(solver: PlacementSolver) -> None:
    """Check the calls that may be diverted, now that the layout is known."""
    for piece, traces in solver.traces.items():
        for at, (site, trace) in enumerate(zip(piece.references, traces, strict=True)):
            if trace.may_be_diverted:
                traces[at] = trace._replace(trouble=_trouble(solver, site, trace))


def _trouble(solver: PlacementSolver, site: Reference, trace: Trace) -> Broken | Unreadable | None:
    """Return what is wrong with a call, or why it cannot be checked. None if it is right."""
    assert trace.reading
    offset, value = target_offset(site), trace.reading.value
    reached = {value.number + offset, *trace.reading.thunks}
    if site.target.name == MORE_STACK:
        names = [MORE_STACK, MORE_STACK_NON_SPLIT]
        function = split_function(solver.plan, site)
        if function and function.test:  # Otherwise linkers differ on which it calls.
            old, new = _stack_test(solver, site.piece, function.test)
            names = [MORE_STACK if new == old else MORE_STACK_NON_SPLIT]
        right = [_address_of(solver, name) for name in names]
        why = "does not go with its function's test of the stack"
    else:
        right = [None]
        if site.goal and site.goal in solver.places:
            right = _jumps_from(solver, solver.address(site.goal, site.distance + offset))
        if site.type.immediate and _ends_undefined(solver, site):
            right.append(solver.address(site.piece, site.offset + site.type.size))
        why = "leads neither to its symbol nor to where that jumps"
    if value.terms == solver.memory.here and not reached.isdisjoint(right):
        return None
    return Unreadable("the section was not found") if None in right else Broken("", why)


def _jumps_from(solver: PlacementSolver, address: int) -> list[int | None]:
    """Return the addresses along a chain of jumps. Each jump is checked as a site of its own."""
    memory = solver.memory
    path: list[int | None] = [address]
    for _ in range(_MOST_JUMPS):
        length = jump_length(memory.cpu, memory.read(address, memory.cpu.longest))
        is_input = solver.occupancy.within(address, 1)
        if length is not None:
            address += length
        elif not is_input and (thunk := solver.tracer.stubs.thunk(address)):
            address = thunk.destination.number
        else:
            break
        path.append(address)
    return path


def _ends_undefined(solver: PlacementSolver, call: Reference) -> bool:
    """Whether the chain of jumps ends at an undefined weak symbol.

    A linker turns a branch to such a symbol into a branch to the next instruction."""
    plan, target, offset = solver.plan, call.target, target_offset(call)
    for _ in range(_MOST_JUMPS):
        section, start = target.definition.section, target.definition.value + offset
        if section is None or section not in plan.live:
            break
        jump = next((each for each in section.relocations if each.offset == start), None)
        if jump is None or jump_length(solver.memory.cpu, section.data[start : start + 4]) is None:
            break
        target, offset = plan.targets[plan.live[section]][jump.symbol], jump.addend
    return target.definition.kind is Kind.UNDEFINED and not target.preemptible


def _address_of(solver: PlacementSolver, name: str) -> int | None:
    target = solver.plan.symbols.get(name)
    if target and target.definition.kind is Kind.ABSOLUTE and not solver.memory.here:
        return target.definition.value
    goal, distance = solver.inventory.goal(target) if target else (None, 0)
    return solver.address(goal, distance) if goal and goal in solver.places else None


def _stack_test(solver: PlacementSolver, piece: Piece, span: Span) -> tuple[bytes, bytes]:
    """Return a split-stack function's test of the stack limit, in the input and in the output."""
    assert piece.section
    start, end = span
    new = solver.memory.read(solver.address(piece, start), end - start)
    return piece.section.data[start:end], new


def check_split_stacks(recovery: Recovery) -> Faults:
    """Check the rewritten stack tests, whose bytes were ignored when their sections were placed."""
    solver = recovery.solver
    for section, functions in recovery.plan.split_stacks.items():
        piece = recovery.inventory.whole(section)
        for name, _, test in functions:
            if not (piece and test and piece in solver.places):
                continue
            old, new = _stack_test(solver, piece, test)
            if new != old and not _asks_for_more(solver, old, new):
                message = f"the test of the stack in {name} of {section} was changed"
                yield Fault("layout.contents", "split-stack", f"{message}, but not as it may be")


def _asks_for_more(solver: PlacementSolver, old: bytes, new: bytes) -> bool:
    """Whether a stack test was rightly rewritten to ask for more stack.

    A `cmp` becomes `stc`, so that the test always fails. A `lea` gets a lower displacement."""
    if _LEA not in old[:2]:
        return new[0] == _STC and solver.memory.cpu.is_padding(new[1:])
    before, after = (int.from_bytes(code[-4:], "little", signed=True) for code in (old, new))
    asked = solver.plan.command.requested("split-stack-adjust-size")
    is_enough = before - after == int(asked[-1], 0) if asked else after < before
    return new[:-4] == old[:-4] and is_enough


def check_call_padding(request: Request, recovery: Recovery) -> Faults:
    """Check `-z call-nop`, which chooses the byte that pads a relaxed call through the GOT.

    The direct call is one byte shorter than the indirect call that it replaces."""
    plan, memory = recovery.plan, recovery.memory
    if not is_x86(plan.arch.machine):
        return
    side, _, byte = request.value.partition("-")
    padding = _ADDR32 if byte in ("addr", "0x67", "103") else _NOP
    for section, address in addresses_of(recovery).items():
        if not (section.is_code and section in plan.live):
            continue
        targets = plan.targets[plan.live[section]]
        for offset, kind, symbol, _ in section.relocations:
            old, new = section.data[offset - 2 : offset], memory.read(address + offset - 2, 6)
            is_call = old[:1] == bytes([_INDIRECT]) and old[1] >> 3 & 7 == 2
            if not is_call or plan.arch.relocations[kind].operand is not Operand.GOT_SLOT:
                continue
            found = (new[0], new[1]) if side == "prefix" else (new[5], new[0])
            is_tls = targets[symbol].name.endswith("__tls_get_addr")  # It always has a prefix.
            if new[0] != _INDIRECT and found != (padding, _CALL) and not is_tls:
                yield request.ignored(f"the call at {section}+{offset - 2:#x} is padded otherwise")


def check_removed_pads(request: Request, recovery: Recovery) -> Faults:
    """Check `-z rewrite-endbr`, which turns each needless `endbr64` into a no-op.

    Those bytes were ignored when their sections were placed."""
    solver, memory, addresses = recovery.solver, recovery.memory, addresses_of(recovery)
    for section, spans in removable_pads(recovery.plan).items():
        piece = recovery.inventory.sections.get(section)
        address = addresses.get(section, solver.places.get(piece) if piece else None)
        if address is None:
            continue
        for start, end in sorted(spans):
            code, place = memory.read(address + start, end - start), f"{section}+{start:#x}"
            if code != ENDBR64 and not memory.cpu.is_padding(code):
                yield Fault("layout.contents", "pad", f"the endbr64 at {place} is not a no-op now")
            elif code == ENDBR64 and section in addresses and recovery.plan.command.icf == "none":
                yield request.ignored(f"the endbr64 at {place} is still there")


def check_nothing_shortened(plan: Plan, layout: Layout) -> Faults:
    """Check `--no-relax` on RISC-V, where a linker may then delete only alignment padding."""
    deletions, padding = layout.deletions, conventions_of(plan.arch).padding_type
    is_deleted = deletions.size > 0
    for number in distinct(deletions.section[is_deleted]).tolist():
        section = plan.inputs.all_sections[number]
        is_padding = bytearray(section.size + 1)
        for offset, kind, _, addend in section.relocations:
            if kind == padding and 0 < addend <= section.size - offset:
                is_padding[offset : offset + addend] = b"\1" * addend
        starts = deletions.start[is_deleted & (deletions.section == number)].tolist()
        if wrong := [start for start in starts if not is_padding[start]]:
            yield Request("no-relax", [""]).ignored(f"{section}+{wrong[0]:#x} was shortened")


def check_no_global_pointer(request: Request, recovery: Recovery) -> Faults:
    """Check `--no-relax-gp`. The program may use that register for something else."""
    rows, solver, cpu = recovery.plan.arch.relocations, recovery.solver, recovery.memory.cpu
    if (pointer := cpu.global_pointer) is None:
        return
    for section in (section for section in addresses_of(recovery) if section.is_code):
        piece = recovery.inventory.whole(section)
        for offset, kind, _, _ in section.relocations:
            is_low_half = kind in cpu.follows or rows[kind].operand is Operand.PAIRED
            if not (piece and is_low_half):
                continue
            old = cpu.decode(section.data[offset : offset + cpu.longest])
            new = cpu.decode(recovery.memory.read(solver.address(piece, offset), cpu.longest))
            if old and new and new.base == pointer.register != old.base:
                yield request.ignored(f"{piece.at(offset)} counts from the global pointer")
