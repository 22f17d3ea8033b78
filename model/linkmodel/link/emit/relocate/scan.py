"""Decides how each reference in a loaded section is met.

Most become a patch, which the linker applies once it has addresses. On the way they ask for the GOT
slots and PLT entries that they go through. The rest are left to the loader, or cannot be met.
"""

from dataclasses import replace

from linkmodel.arch.table import Base, BranchStub, Effect, Operand, RelocationType
from linkmodel.formats.elf.abi import SHF, STT, STV
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.link.emit.places import Place, Value, constant
from linkmodel.link.emit.relocate import words
from linkmodel.link.emit.relocate.got import SLOT_WORDS, Got
from linkmodel.link.emit.relocate.plt import Plt
from linkmodel.link.emit.relocate.unloaded import patch_unloaded
from linkmodel.link.emit.state import DTP_ORIGIN, THREAD_POINTER, Link, Patch, Reference, key_of
from linkmodel.link.errors import ErrorKind, LinkFailed
from linkmodel.link.symbols import Kind, ResolvedSymbol


def scan_references(link: Link) -> None:
    got, plt = Got(link), Plt(link)
    _fix_function_addresses(link, plt)
    rows = link.plan.arch.relocations
    # Many relocations share a symbol, a type and an addend, and so have the same operand.
    operands: dict[tuple[ResolvedSymbol, int, int], Value | None] = {}
    for reference in link.references:
        section, (_, type, _, addend), target, _ = reference
        row = rows[type]
        if row.size == 0:
            continue
        if not section.is_loaded:
            patch_unloaded(link, reference, row)
            continue
        key = target, type, addend
        if key not in operands:
            _check_target(link, reference)
            operands[key] = _operand(link, got, plt, reference, row)
        if (operand := operands[key]) is not None:
            link.patches.append(Patch(reference, row, operand))
        elif row.operand in SLOT_WORDS:  # The code has the slot's address built in.
            _patch_at_load_time(link, reference)
            words.store_place(link, reference.place, got.slot(row.operand, target).plus(addend))
        elif _is_personality(link, reference, row) and plt.serves_anyone:
            link.patches.append(Patch(reference, row, plt.entry(target)))
        else:
            _leave_to_loader(link, reference, row)


def _check_target(link: Link, reference: Reference) -> None:
    target = reference.target
    if link.is_dropped(target):
        why = f"leads into {target.definition.section}, which was dropped"
        rule = "comdat.no-reference-to-dropped"
        raise LinkFailed(link.refusal(reference, ErrorKind.DISCARDED, rule, why))
    # The plan does not check TLS calls or unwind records, since a linker may remove either.
    is_missing = target.definition.kind is Kind.UNDEFINED and not target.preemptible
    if is_missing and not (target.weak_reference or link.plan.command.allow_undefined):
        why, rule = "needs a definition, and there is none", "resolution.no-undefined"
        raise LinkFailed(link.refusal(reference, ErrorKind.UNDEFINED, rule, why))


def _operand(
    link: Link, got: Got, plt: Plt, reference: Reference, row: RelocationType
) -> Value | None:
    """What the row's formula starts from, or None if only the loader can know."""
    target, command = reference.target, link.plan.command
    is_prepared = row.branch_stub is not BranchStub.FIXED_PLT
    match row.operand:
        case Operand.CALL if target.preemptible:
            return plt.entry(target) if is_prepared or plt.serves_anyone else None
        case Operand.CALL if words.needs_resolver(link, target):
            return plt.stub(target, is_prepared)
        case Operand.CALL:
            return _address(link, reference, row) or plt.stub(target, is_prepared)
        case Operand.SYMBOL if row.effect is not Effect.SET and target.definition.section:
            # A distance between labels. One that ends at an IFUNC ends at its PLT entry.
            locate = link.address_of if row.effect is Effect.ADD else link.definition_of
            return locate(target, reference.relocation.addend)
        case Operand.SYMBOL:
            return _address(link, reference, row)
        case Operand.PAIRED:
            return link.definition_of(target)
        case kind if kind in SLOT_WORDS:
            is_fixed = not (row.is_absolute and command.is_position_independent)
            return got.slot(kind, target) if is_fixed else None
        case Operand.GOT:
            return link.got
        case Operand.SIZE if target.preemptible and target.definition.kind is Kind.UNDEFINED:
            return None
        case Operand.SIZE:
            return constant(target.definition.size)
        case Operand.TP_OFFSET if command.is_program and not target.preemptible:
            return words.tls_offset(link, target, THREAD_POINTER)
        case Operand.DTP_OFFSET if target.definition.section or not target.preemptible:
            return words.tls_offset(link, target, DTP_ORIGIN)
    return None


def _address(link: Link, reference: Reference, row: RelocationType) -> Place | None:
    """The symbol's, if the field comes out the same wherever the module is loaded."""
    target = reference.target
    if words.is_left_to_loader(link, target) or words.needs_resolver(link, target):
        return None
    address = link.address_of(target, reference.relocation.addend)
    if not link.plan.command.is_position_independent or row.is_page_offset:
        return address
    # A distance is constant if both its ends move with the module, and an address if it does not.
    return address if address.is_absolute == row.is_absolute else None


def _is_personality(link: Link, reference: Reference, row: RelocationType) -> bool:
    """A function that a CIE names is only ever called, so any PLT entry can stand for it."""
    target = reference.target
    is_function = target.definition.type == STT.FUNC or target.definition.kind is Kind.UNDEFINED
    is_fixed = row.base is not Base.ZERO or not link.plan.command.is_position_independent
    return is_eh_frame(reference.section) and target.preemptible and is_function and is_fixed


def _leave_to_loader(link: Link, reference: Reference, row: RelocationType) -> None:
    _, relocation, target, place = reference
    is_distance = row.base is Base.PLACE and row.size == link.plan.arch.word_size
    if is_distance and target.preemptible and link.cpu.dynamic_distance is not None:
        _patch_at_load_time(link, reference)
        words.import_symbol(link, place, link.cpu.dynamic_distance, target, relocation.addend)
        return
    store = {
        Operand.SYMBOL: words.store_address,
        Operand.TP_OFFSET: words.store_tp_offset,
        Operand.DTP_OFFSET: words.store_dtp_offset,
    }.get(row.operand)
    if store is None or not link.plan.arch.holds_address(row):
        why = f"cannot be used in a {link.plan.command.output.value}; recompile with -fPIC"
        raise LinkFailed(link.refusal(reference, ErrorKind.NEEDS_PIC, "relocation.needs-pic", why))
    _patch_at_load_time(link, reference)
    store(link, place, target, relocation.addend)


def _patch_at_load_time(link: Link, reference: Reference) -> None:
    """Rules relocation.text and relocation.text-is-marked."""
    if reference.section.flags & SHF.WRITE:
        return
    asked = link.plan.command.text_relocations
    why = "makes the loader patch a read-only section; recompile with -fPIC"
    problem = link.refusal(reference, ErrorKind.NEEDS_PIC, "relocation.text", why)
    if asked is False or (asked is None and link.plan.dialect("text-relocations") == "refused"):
        raise LinkFailed(problem)
    if asked is None and not link.has_text_relocations:
        link.warnings.append(problem.message)
    link.has_text_relocations = True


def _fix_function_addresses(link: Link, plt: Plt) -> None:
    """Gives an address to the functions that need one before the loader can say what it is.

    Pointers to one function must be equal. So where code has a function's address built in, a PLT
    entry stands for that function everywhere, in other modules too (rule relocation.one-address).
    """
    plan = link.plan
    canonical = {key_of(target) for target in plan.canonical}
    for target in plan.symbols.values():
        if target.preemptible and key_of(target) in canonical and plt.serves_anyone:
            link.homes[target] = plt.entry(target)

    ifuncs = [
        target
        for targets in (*plan.targets.values(), plan.symbols.values())
        for target in targets
        if words.needs_resolver(link, target) and not link.is_dropped(target)
    ]
    known = set(ifuncs)
    fixed = [r.target for r in link.references if r.target in known and _builds_in(link, r)]
    if plan.command.is_program:
        # Libraries are relocated before the program is, when its resolvers cannot run yet.
        fixed += [target for target in ifuncs if target.exported]
    stubs = {link.definition_of(target): plt.stub(target, is_prepared=False) for target in fixed}
    for target in ifuncs:
        if stub := stubs.get(link.definition_of(target)):
            link.homes[target] = stub


def _builds_in(link: Link, reference: Reference) -> bool:
    """It needs the address at link time: the loader cannot put a resolver's result there."""
    section, relocation, _, _ = reference
    row = link.plan.arch.relocations[relocation.type]
    is_pointer = link.plan.arch.holds_address(row)
    is_patchable = is_pointer and section.flags & SHF.WRITE and relocation.addend == 0
    is_address = row.operand is Operand.SYMBOL and row.effect is not Effect.SUBTRACT
    return section.is_loaded and is_address and not is_patchable


def leave_weak_names_open(link: Link) -> None:
    """Leaves a program's undefined weak names to the loader (rule resolution.weak-left-to-loader).

    A newer library may define such a name. The plan demands only that it is zero if none does, so
    the dialect chooses. It is possible only where every reference goes through the GOT or the PLT.
    """
    plan = link.plan
    if not plan.needed or plan.command.dynamic_undefined_weak is not None:
        return
    uses: dict[ResolvedSymbol, set[Operand]] = {
        target: set()
        for target in plan.symbols.values()
        if target.definition.kind is Kind.UNDEFINED
        and target.weak_reference
        and target.visibility == STV.DEFAULT
        and not target.preemptible
    }
    if not uses:
        return
    for section, relocation, target, _ in link.references:
        if target in uses and section.is_loaded:
            uses[target].add(plan.arch.relocations[relocation.type].operand)
    opened = {
        target: replace(target, preemptible=True)
        for target, operands in uses.items()
        if operands - {Operand.CALL} == {Operand.GOT_SLOT}
    }
    if opened and plan.dialect("undefined-weak") == "loader":
        link.references = [
            r._replace(target=opened[r.target]) if r.target in opened else r
            for r in link.references
        ]
