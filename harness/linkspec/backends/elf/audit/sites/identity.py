"""Checks that a symbol has one address in all modules, where the linker has to create that address.

A program copies a library's variable, and uses a canonical PLT entry as a library function's
address. Other modules learn of these only from `.dynsym`, so it must agree with the sites.
"""

from functools import partial

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.decode.values import Unknown
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.seeds import exported_as
from linkspec.backends.elf.audit.layout.solver import PlacementSolver
from linkspec.backends.elf.audit.symbol_attributes import versioned
from linkspec.backends.elf.audit.tally import Fault, Faults

_ONE, _COPY = "relocation.one-address", "relocation.copy"
_VTABLE_PLACEHOLDERS = ("__cxa_pure_virtual", "__cxa_deleted_virtual")

Addresses = dict[ResolvedSymbol, dict[int | None, Reference]]
"""For each function, the PLT entries that sites use as its address, each with one such site. The
key None stands for the function's real address."""


def takes_address(site: Reference) -> bool:
    return not site.is_call and site.type.operand not in (Operand.NONE, Operand.SIZE)


def function_addresses(recovery: Recovery) -> Addresses:
    solver = recovery.solver
    taken: Addresses = {}
    for reference, trace in solver.sites():
        target = reference.target
        may_have_stub = target.preemptible or reference.is_to_ifunc
        is_sure = may_have_stub and reference.piece not in solver.guessed
        is_taken = is_sure and trace.reading and takes_address(reference)
        if is_taken and solver.agrees(reference, trace):
            taken.setdefault(target, {}).setdefault(trace.stub, reference)
    return taken


def check_function_addresses(recovery: Recovery, taken: Addresses) -> Faults:
    solver, memory = recovery.solver, recovery.memory
    for target, sites in taken.items():
        if list(sites) == [None]:
            continue
        lines = partial(_takers, solver, sites)
        if target.definition.type == STT.GNU_IFUNC and not target.preemptible:
            if len(sites) > 1:
                message = f"{target.name} has {len(sites)} addresses"
                yield Fault(_ONE, "ifunc", message, lines(), subject=target.name)
            symbol = exported_as(memory, target) if None not in sites else None
            if symbol and (symbol.type == STT.GNU_IFUNC or symbol.value not in sites):
                message = f"other modules are given another address for {target.name}"
                is_resolver = symbol.type == STT.GNU_IFUNC and symbol.value not in sites
                is_fixed = not solver.plan.command.is_position_independent
                fault = Fault(_ONE, "exported", message, lines())
                yield fault.exempt("fixed-program-exports-ifunc", when=is_resolver and is_fixed)
            continue
        for address in filter(None, sites):
            stub = solver.tracer.stub_at(address)
            patch = memory.patches.get(stub.slot) if stub else None
            symbol = memory.image.symbols[patch.symbol] if patch else None
            if symbol is None or patch is None or symbol.value != address:
                message = (
                    f"the dynamic symbol {target.name} does not give {address:#x} as its address"
                )
                is_unstated = target.weak_reference and symbol is not None and not symbol.value
                fault = Fault(_ONE, "canonical", message, lines())
                is_placeholder = is_unstated and target.name in _VTABLE_PLACEHOLDERS
                yield fault.exempt("pure-virtual-address", when=is_placeholder)
            elif symbol.type == STT.GNU_IFUNC:
                message = f"the dynamic symbol {target.name} calls its PLT entry an IFUNC resolver"
                yield Fault(_ONE, "resolver", message, lines())
    for slot, site in recovery.plt_slots.items():
        index = memory.word(slot).key_of(Unknown.IMPORT)
        jump_slot = memory.arch.dynamic.jump_slot
        if index and memory.is_program and memory.patches[slot].type != jump_slot:
            stub = solver.tracer.stub_at(memory.image.symbols[index].value)
            if stub and stub.slot == slot:
                message = f"the PLT entry of {site.target.name} is its address, and jumps to itself"
                yield Fault("plt.call", "loop", message, (describe.site(solver, site),))


def _takers(solver: PlacementSolver, sites: dict[int | None, Reference]) -> tuple[str, ...]:
    return tuple(_takes(solver, site, stub) for stub, site in list(sites.items())[:3])


def _takes(solver: PlacementSolver, site: Reference, stub: int | None) -> str:
    what = "the function itself" if stub is None else f"the PLT entry at {stub:#x}"
    return f"{describe.site(solver, site)}  takes {what}"


def check_copies(recovery: Recovery) -> Faults:
    plan, memory, solver = recovery.plan, recovery.memory, recovery.solver
    copies = {r.offset: r for r in recovery.patches if r.type == plan.arch.dynamic.copy}
    seen: set[Piece] = set()
    for target in plan.symbols.values():
        copy = recovery.inventory.goal(target)[0] if target.definition.kind is Kind.SHARED else None
        if copy and copy in solver.places and copy not in seen and exported_as(memory, target):
            seen.add(copy)
            patch = copies.pop(solver.places[copy], None)
            yield from _check_copy(recovery, target, copy, patch.symbol if patch else None)
    for place, patch in copies.items():
        size = max(memory.image.symbols[patch.symbol].size, 1)
        for piece in set(solver.occupancy.within(place, size)) - solver.guessed:
            fault = Fault(_COPY, "stray", f"a copy relocation at {place:#x} overwrites {piece}")
            yield fault.exempt("zeros-copied-to-common", when=_copies_zeros(recovery, patch, piece))


def _copies_zeros(recovery: Recovery, patch: Relocation, piece: Piece) -> bool:
    """Whether this copies from a library's `.bss` to a COMMON variable, which changes nothing."""
    plan, symbol = recovery.plan, recovery.memory.image.symbols[patch.symbol]
    target = plan.symbols.get(symbol.name)
    if target is None or recovery.inventory.commons.get(target.definition) is not piece:
        return False
    library = next((each for each in plan.needed if symbol.name in each.exports), None)
    if library is None or recovery.solver.places[piece] != patch.offset:
        return False
    return not library.is_initialised(library.exports[symbol.name].value)


def _check_copy(
    recovery: Recovery, target: ResolvedSymbol, copy: Piece, index: int | None
) -> Faults:
    plan, memory, solver = recovery.plan, recovery.memory, recovery.solver
    definition, address = target.definition, solver.places[copy]
    aliases = plan.library(definition.file).aliases(definition)
    symbol = memory.image.symbols[index] if index else None
    where = f"{copy} at {address:#x}"
    if symbol is None or symbol.name not in (alias.name for alias in aliases):
        message = f"no copy relocation fills {where}"
        yield Fault(_COPY, "missing", message, describe.placed_by(solver, copy))
        return
    if symbol.size < definition.size or memory.stored(address, definition.size) is None:
        yield Fault(_COPY, "size", f"{where} does not get all its {definition.size} bytes")
    is_less_aligned = address % (definition.value & -definition.value or 1)
    if is_less_aligned and address % (align := _alignment(recovery, target)):
        yield Fault(_COPY, "alignment", f"{where} is no multiple of {align}, as in its library")
    exports = plan.library(definition.file).exports
    for namesake in memory.named.get(target.name, ()):
        other = exports.get(versioned(namesake.name, namesake.version, is_hidden=True))
        if namesake.is_defined and namesake.value == address and other and other not in aliases:
            shown = versioned(other.name, other.version, other.is_hidden_version)
            message = f"{shown} is another variable, but is exported at {where}"
            yield Fault(_COPY, "namesake", message)
    used = {
        (library.image.symbols[relocation.symbol].name)
        for library in (plan.libraries if len(aliases) > 1 else ())
        for relocation in library.image.relocations
        if relocation.symbol
    }
    for alias in aliases:
        own = plan.symbols.get(alias.name)
        is_overridden = own and own.definition.file != definition.file
        is_used = alias.name in used or (own and own.referrers)
        moved = (s.is_defined and s.value == address for s in memory.named.get(alias.name, ()))
        if is_used and not is_overridden and not any(moved):
            message = (
                f"{alias.name} is another name of {target.name}, but is not exported at its copy"
            )
            yield Fault(_COPY, "alias", message, (f"the copy is at {address:#x}",))


def _alignment(recovery: Recovery, target: ResolvedSymbol) -> int:
    """The alignment that a library's variable may need: its section's, or its address's if less."""
    definition = target.definition
    sections = Hints(recovery.plan.library(definition.file).image).sections
    loaded = (s for s in sections if s.is_loaded and not s.flags & SHF.TLS)
    own = (s.align for s in loaded if s.address <= definition.value < s.address + s.size)
    return min(definition.value & -definition.value or 1, next(own, 1))
