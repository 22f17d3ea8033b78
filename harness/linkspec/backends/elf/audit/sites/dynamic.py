"""Checks each dynamic relocation from the loader's point of view.

The checks of the sites have shown that the dynamic relocations which they need are present. This
module checks that each can be applied, and that any others do no harm.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import PF, STT
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.errors import FormatError
from linkmodel.link.inputs.objects import global_symbols
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import ifunc_bounds
from linkmodel.link.symbols import Definition, ResolvedSymbol
from linkspec.backends.elf.audit.inputs.pieces import Reference, Role
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.tally import Fault, Faults

_VALID = "relocation.dynamic-is-valid"
_IFUNC = STT.GNU_IFUNC.value
GLIBC_RELOCATOR = "_dl_relocate_static_pie"


def check_dynamic(recovery: Recovery) -> Faults:
    memory, solver = recovery.memory, recovery.solver
    fields = {
        solver.address(reference.piece, reference.offset): reference
        for reference, _ in (solver.sites() if memory.relocations else ())
        if reference.type.size
        and (not reference.window or memory.arch.holds_address(reference.type))
    }
    used = fields | recovery.slots | recovery.plt_slots
    for relocation in recovery.patches:
        yield from _check_patch(recovery, relocation, used.get(relocation.offset))
    yield from _check_repeats(recovery, used)
    yield from _check_without_loader(recovery, used)
    yield from _check_lazy_table(recovery, used)
    yield from _check_resolver_order(recovery)
    yield from _check_variant_calls(recovery)
    yield from _check_startup_table(recovery)


def _user(recovery: Recovery, site: Reference) -> str:
    return f"used by  {describe.site(recovery.solver, site)}"


def _at(recovery: Recovery, site: Reference | None, rule: str, kind: str, message: str) -> Fault:
    """Make a fault of a dynamic relocation. It is identified by the site that uses it, since an
    address would change with the layout."""
    details = (_user(recovery, site),) if site else ()
    return Fault(rule, kind, message, details, f"{site}: {kind}" if site else "")


def _check_patch(recovery: Recovery, patch: Relocation, site: Reference | None) -> Faults:
    memory, solver, arch = recovery.memory, recovery.solver, recovery.plan.arch
    place, is_copy = patch.offset, patch.type == arch.dynamic.copy
    load = memory.load_at(place)
    last = memory.patches[place]
    if site and patch == last and load and load.flags & PF.W:
        return
    what = f"{arch.relocation_name(patch.type)} at {place:#x}"
    is_sites_own = site and arch.relocation_name(patch.type) == site.type.name
    size = site.type.size if site and is_sites_own else arch.word_size
    known = (*arch.dynamic, *arch.wide_types, arch.loading.negated_tp_offset)
    if patch.type not in known and not site:
        if patch.type not in arch.relocations or not solver.plan.text_relocations:
            yield Fault(_VALID, "type", f"{what} is not a relocation for the loader")
    elif load is None or (place + size > load.end and not is_copy):
        yield Fault(_VALID, "outside", f"{what} patches memory that is not loaded")
    elif not load.flags & PF.W and not memory.image.has_text_relocations:
        message = f"{what} patches read-only memory, and there is no DT_TEXTREL"
        yield _at(recovery, site, "relocation.text-is-marked", "text", message)
    elif patch != last and not (is_copy and last.type == patch.type):
        message = f"{what} and {arch.relocation_name(last.type)} patch one place differently"
        yield _at(recovery, site, _VALID, "twice", message)
    elif not site and not is_copy:
        for piece in solver.occupancy.within(place, size):
            if piece not in solver.guessed and piece.role is not Role.NAME:
                offset = place - solver.places[piece]
                where = piece.at(offset) if piece.section else piece
                message = f"{what} patches {where}, which nothing asks for"
                yield Fault(_VALID, "stray", message, describe.placed_by(solver, piece))
                break


def _check_repeats(recovery: Recovery, used: Mapping[int, Reference]) -> Faults:
    """A REL or RELR entry adds to the word at its place, so it must not be listed twice."""
    image, arch = recovery.memory.image, recovery.plan.arch
    for place, count in Counter(image.relr).items():
        if count > 1:
            message = f"DT_RELR adds the load base to {place:#x} {count} times"
            yield _at(recovery, used.get(place), "relocation.moves-with-base", "twice", message)
    if arch.implicit_addends is None:
        return
    for patch, count in Counter(recovery.patches).items():
        is_listed = count > 1 and count > image.relr.count(patch.offset)
        if is_listed and patch.type in arch.implicit_addends.dynamic:
            message = f"{arch.relocation_name(patch.type)} adds to {patch.offset:#x} {count} times"
            yield _at(recovery, used.get(patch.offset), _VALID, "again", message)


def _check_without_loader(recovery: Recovery, used: Mapping[int, Reference]) -> Faults:
    """Check that a static program has only relocations that its start-up code can apply."""
    plan, memory = recovery.plan, recovery.memory
    if not memory.is_program or memory.image.interpreter or plan.needed:
        return
    is_fixed = plan.command.output is Output.PROGRAM
    # glibc's start-up code resolves an undefined symbol to the load base, and not to zero.
    cannot_look_up = GLIBC_RELOCATOR in plan.symbols and not plan.command.dynamic_undefined_weak
    for patch in recovery.patches:
        symbol = memory.image.symbols[patch.symbol] if patch.symbol else None
        site = used.get(patch.offset)
        what = f"{plan.arch.relocation_name(patch.type)} at {patch.offset:#x}"
        if symbol and not symbol.is_defined:
            if cannot_look_up and not is_fixed and site and not site.is_call:
                message = f"{what} leaves {symbol.name} to a loader, and this program has none"
                rule = "resolution.weak-undefined-is-zero"
                yield _at(recovery, site, rule, "static", message)
        elif is_fixed and site and patch.type != plan.arch.dynamic.irelative:
            message = f"{what} is never applied, as this program has no loader"
            yield _at(recovery, site, _VALID, "static", message)


def _check_lazy_table(recovery: Recovery, used: Mapping[int, Reference]) -> Faults:
    """When it binds lazily, glibc refuses a file with any other type in DT_JMPREL."""
    image, arch = recovery.memory.image, recovery.plan.arch
    allowed = [arch.dynamic.jump_slot, arch.dynamic.tls_descriptor]
    if arch.loading.lazy_table_takes_ifuncs:
        allowed.append(arch.dynamic.irelative)
    is_lazy = not image.binds_now and (image.interpreter or not recovery.memory.is_program)
    for patch in image.plt_relocations:
        if is_lazy and patch.type not in allowed:
            what = f"{arch.relocation_name(patch.type)} at {patch.offset:#x}"
            message = f"{what} is in DT_JMPREL, but cannot be bound lazily"
            yield _at(recovery, used.get(patch.offset), _VALID, "lazy", message)


def _check_resolver_order(recovery: Recovery) -> Faults:
    """The loader calls a resolver as soon as it meets a relocation against the IFUNC. By then it
    must have filled the GOT slots that the resolver reads."""
    plan, image = recovery.plan, recovery.memory.image
    if recovery.memory.is_program or not (plan.inputs.symbols.type == _IFUNC).any():
        return
    callers: dict[str, ResolvedSymbol] = {}
    for patch in (patch for patch in image.plain_relocations if patch.symbol):
        symbol = image.symbols[patch.symbol]
        if patch.type == plan.arch.dynamic.glob_dat and (ifunc := callers.get(symbol.name)):
            message = (
                f"the resolver of {ifunc.name} runs before the slot of {symbol.name} is filled"
            )
            yield Fault(_VALID, "resolver order", message, subject=ifunc.name)
        if symbol.type == _IFUNC and symbol.is_defined and (own := plan.symbols.get(symbol.name)):
            callers |= dict.fromkeys(_read_through_got(plan, own.definition), own)


def _read_through_got(plan: Plan, ifunc: Definition) -> Iterator[str]:
    """The names whose GOT slots an IFUNC's resolver uses."""
    if ifunc.section is None or (file := plan.live.get(ifunc.section)) is None:
        return
    aliases = (s for s in file.symbols if s.value == ifunc.value)
    end = ifunc.value + max(
        (s.size for s in aliases if file.section_of(s) is ifunc.section), default=0
    )
    for site in ifunc.section.relocations:
        if (
            ifunc.value <= site.offset < end
            and plan.arch.relocations[site.type].operand is Operand.GOT_SLOT
        ):
            yield plan.targets[file][site.symbol].name


def _check_variant_calls(recovery: Recovery) -> Faults:
    """Check that functions with a variant calling convention are marked as such for the loader.

    The lazy resolver preserves only the usual argument registers."""
    plan, image = recovery.plan, recovery.memory.image
    variant = plan.arch.variant_calls if image.plt_relocations else None
    if variant is None or image.binds_now:
        return
    symbols = (symbol for file in plan.objects for symbol in global_symbols(file))
    marked = {s.name.partition("@")[0] for s in symbols if s.cpu_flags & variant.symbol_flag}
    if not marked:
        return
    for library in plan.libraries:  # A linker may go by the definition alone.
        exports = (library.exports[name] for name in marked & library.exports.keys())
        marked -= {each.name for each in exports if not each.cpu_flags & variant.symbol_flag}
    for patch in image.plt_relocations:
        symbol = image.symbols[patch.symbol]
        if patch.type != plan.arch.dynamic.jump_slot or symbol.name not in marked:
            continue
        if not (symbol.cpu_flags & variant.symbol_flag and variant.tag in image.tags):
            message = f"{symbol.name} has a calling convention of its own, but is bound lazily"
            needs = f"{variant.symbol_flag:#x} in its st_other, and the tag {variant.tag:#x}"
            details = (f"the loader binds it at once only if it finds {needs}",)
            yield Fault("plt.lazy", "variant", message, details)


def _check_startup_table(recovery: Recovery) -> Faults:
    """Check the IRELATIVE records that a static program finds between two linker-defined
    symbols."""
    memory, solver = recovery.memory, recovery.solver
    names = ifunc_bounds(memory.arch)
    bounds = [recovery.inventory.names.get(name) for name in names]
    known = [p for p in bounds if p and solver.is_certain(p)]
    if len(known) < 2 or memory.image.interpreter:
        return
    start, end = (solver.places[piece] for piece in known)
    where = f"{names[0]}..{names[1]} ({start:#x}..{end:#x})"

    def fault(message: str, *details: str) -> Fault:
        placed_by = describe.placed_by(solver, *known)
        return Fault("relocation.ifunc", "table", message, (*placed_by, *details))

    if memory.image.dynamic and memory.here:
        if start != end:
            yield fault(f"{where} is not empty, in a program that relocates itself")
        return
    try:
        records = memory.image.relocations_at(start, end - start & memory.mask)
    except FormatError:
        yield fault(f"{where} is not a table of relocations")
        return
    used = recovery.slots | recovery.plt_slots
    for reference, _ in solver.sites():
        if reference.is_to_ifunc and reference.type.operand is Operand.SYMBOL:
            used[solver.address(reference.piece, reference.offset)] = reference
    listed = {record.offset: record for record in records}
    for place, (address, record) in memory.startup_patches.items():
        site = used.get(place)
        if site and site.is_to_ifunc and listed.get(place) != record:
            message = f"{where} leaves out the record at {address:#x}"
            yield fault(message, _user(recovery, site))
            return
    for number, record in enumerate(records):
        load, site = memory.load_at(record.offset), used.get(record.offset)
        is_asked = site and site.is_to_ifunc
        lying_there = solver.occupancy.within(record.offset, memory.word_size)
        is_free = is_asked or not set(lying_there) - solver.guessed
        is_writable = load and load.flags & PF.W
        if record.type != memory.arch.dynamic.irelative or not (is_writable and is_free):
            address = start + number * memory.arch.relocation_format.record.size
            yield fault(f"the record at {address:#x} in {where} is no sound IRELATIVE")
            return
