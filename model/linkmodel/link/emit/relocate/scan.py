"""The relocation scan: decides, before the layout, how each reference will reach its target.

Most references become a *patch*: a field that the linker fills in once it has addresses. The scan
chooses the patch's *operand*, such as the symbol's address, its GOT slot or its PLT entry, and
creates that slot or entry. The other references become dynamic relocations, or errors.

`_operand` has the rule, so read it first. `scan_references` is a shortcut for speed: nearly all
references need only the address of something in this module, so it patches those in bulk.
"""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from linkmodel.arch.table import Base, BranchStub, Effect, Operand, RelocationType
from linkmodel.formats.elf.abi import SHF, STT, STV
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.tables import Numbers
from linkmodel.link.columns import numbers
from linkmodel.link.emit.columns import Places
from linkmodel.link.emit.places import Place, Value, constant
from linkmodel.link.emit.references import Reference
from linkmodel.link.emit.relocate import tls, words
from linkmodel.link.emit.relocate.got import SLOT_WORDS, Got
from linkmodel.link.emit.relocate.plt import Plt
from linkmodel.link.emit.relocate.unloaded import patch_unloaded
from linkmodel.link.emit.state import DTP_ORIGIN, THREAD_POINTER, Link, Patches, Pointers, key_of
from linkmodel.link.errors import ErrorKind, LinkFailed
from linkmodel.link.symbols import Kind, ResolvedSymbol


def scan_references(link: Link) -> None:
    got, plt = Got(link), Plt(link)
    _add_canonical_entries(link, plt)
    references, count = link.references, len(link.references.row)
    link.patches = Patches(np.zeros(count, bool), Places(*np.zeros((2, count), np.int64)))
    has_field = link.rows.sizes[references.row] > 0
    is_loaded = link.plan.inputs.is_loaded[references.section]
    patch_unloaded(link, (has_field & ~is_loaded).nonzero()[0])

    # A plain target is at a known place in this module: see `Link.is_plain`. The operand is then
    # just that place. If the field is a pointer and the module can move, the loader must also add
    # the base.
    is_plain = is_loaded & link.is_plain[references.target]
    is_direct = is_plain & link.has_row(partial(_is_direct, link))
    is_pointer = is_plain & ~is_direct & link.has_row(partial(_is_pointer, link))
    link.patch_from_definitions((is_direct | is_pointer).nonzero()[0])

    # The rest need a table or the loader, or have a target that is not plain.
    others = (has_field & is_loaded & ~is_direct & ~is_pointer).nonzero()[0]
    asked_before = _scan_each(link, got, plt, others)

    # Dynamic relocations are listed in the order of the references that cause them.
    pointers = is_pointer.nonzero()[0]
    _move_with_base(link, pointers, asked_before[others.searchsorted(pointers)])


def _is_direct(link: Link, row: RelocationType) -> bool:
    """Whether the linker alone can fill in a field of this type, if its target is plain."""
    if row.operand is Operand.SYMBOL or row.operand is Operand.CALL:
        return _is_fixed(link, row, is_absolute=False)
    return row.operand is Operand.PAIRED


def _is_pointer(link: Link, row: RelocationType) -> bool:
    """Whether the field is a whole address, which the loader can adjust if the module moves."""
    return row.operand is Operand.SYMBOL and link.plan.arch.holds_address(row)


def _move_with_base(link: Link, pointers: Numbers, turns: Numbers) -> None:
    """`words.store_place` for many: the loader adds the base (rule relocation.moves-with-base)."""
    if not len(pointers):
        return
    references = link.references
    flags = link.plan.inputs.sections.flags[references.section[pointers]]
    if len(read_only := pointers[flags & SHF.WRITE.value == 0]):
        _patch_at_load_time(link, link.reference(read_only.item(0)))
    addresses = link.patches.operand.take(pointers).plus(references.addend[pointers])
    link.pointers = Pointers(references.place.take(pointers), addresses, turns)


def _scan_each(link: Link, got: Got, plt: Plt, chosen: Numbers) -> Numbers:
    """Gives each of these references a patch, or leaves it to the loader.

    Returns how many dynamic relocations there were before each, and how many after the last."""
    targets, rows = link.references.target[chosen].tolist(), link.references.row[chosen].tolist()
    operands: dict[tuple[int, int], Value | None] = {}
    patches: dict[int, Value] = {}
    asked_before = [len(link.dynamic_relocations)]
    for number, target, row in zip(chosen.tolist(), targets, rows, strict=True):
        if (target, row) not in operands:
            reference, kind = link.reference(number), link.rows.listed[row]
            _check_target(link, reference)
            operands[target, row] = _operand(link, got, plt, reference.target, kind)
        operand = operands[target, row]
        if operand is None:
            operand = _scan_unknown_operand(link, got, plt, link.reference(number))
        if operand is not None:
            patches[number] = operand
        asked_before.append(len(link.dynamic_relocations))
    link.patch(numbers(patches), link.anchors.column(list(patches.values())))
    return numbers(asked_before)


def _scan_unknown_operand(link: Link, got: Got, plt: Plt, reference: Reference) -> Place | None:
    """Handles a reference whose operand only the loader knows.

    It usually adds a dynamic relocation and returns None. If a PLT entry will do in place of the
    operand, it returns that."""
    _, relocation, target, place = reference
    row = link.plan.arch.relocations[relocation.type]
    if row.operand in SLOT_WORDS:  # The code holds the slot's absolute address, which moves.
        _patch_at_load_time(link, reference)
        words.store_place(link, place, got.slot(row.operand, target).plus(relocation.addend))
    elif _is_personality(link, reference, row) and plt.is_standalone:
        return plt.entry(target)
    else:
        _leave_to_loader(link, reference, row)
    return None


def _check_target(link: Link, reference: Reference) -> None:
    target = reference.target
    if link.is_dropped(target):
        why = f"leads into {target.definition.section}, which was dropped"
        rule = "comdat.no-reference-to-dropped"
        raise LinkFailed(link.refusal(reference, ErrorKind.DISCARDED, rule, why))
    # The plan does not check TLS calls or unwind records, since a linker may remove either.
    is_missing = target.definition.kind is Kind.UNDEFINED and not target.preemptible
    if is_missing and not (target.weak_reference or link.plan.command.may_be_zero(target.name)):
        why, rule = "needs a definition, and there is none", "resolution.no-undefined"
        raise LinkFailed(link.refusal(reference, ErrorKind.UNDEFINED, rule, why))


def _operand(
    link: Link, got: Got, plt: Plt, target: ResolvedSymbol, row: RelocationType
) -> Value | None:
    """Returns the first term of the relocation's formula, or None if only the loader knows it."""
    command = link.plan.command
    is_prepared = row.branch_stub is not BranchStub.FIXED_PLT
    match row.operand:
        case Operand.CALL if target.preemptible:
            return plt.entry(target) if is_prepared or plt.is_standalone else None
        case Operand.CALL if words.needs_resolver(link, target):
            return plt.stub(target, is_prepared)
        case Operand.CALL:
            return _address(link, target, row) or plt.stub(target, is_prepared)
        case Operand.SYMBOL if row.effect is not Effect.SET and target.definition.section:
            # One term of a difference between labels. If an IFUNC is the term that is added, its
            # PLT entry is used.
            locate = link.address_of if row.effect is Effect.ADD else link.definition_of
            return locate(target)
        case Operand.SYMBOL:
            return _address(link, target, row)
        case Operand.SEGMENT_OFFSET if not target.preemptible:
            return link.address_of(target)  # The segment's start is subtracted after the layout.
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
            return tls.tls_offset(link, target, THREAD_POINTER)
        case Operand.TP_DISTANCE if command.is_program and not target.preemptible:
            return tls.tls_distance(link, target, THREAD_POINTER)
        case Operand.DTP_OFFSET if target.definition.section or not target.preemptible:
            return tls.tls_offset(link, target, DTP_ORIGIN)
    return None


def _address(link: Link, target: ResolvedSymbol, row: RelocationType) -> Place | None:
    """Returns the symbol's address, or None if the linker cannot fill in the field from it."""
    if words.is_left_to_loader(link, target) or words.needs_resolver(link, target):
        return None
    address = link.address_of(target)
    return address if _is_fixed(link, row, address.is_absolute) else None


def _is_fixed(link: Link, row: RelocationType, is_absolute: bool) -> bool:
    """Whether the field has the same value wherever the module is loaded.

    `is_absolute` says that the target does not move with the module."""
    if not link.plan.command.is_position_independent or row.is_page_offset:
        return True
    # A distance is constant if both its ends move with the module, and an address if it does not.
    return is_absolute == row.is_absolute


def _is_personality(link: Link, reference: Reference, row: RelocationType) -> bool:
    """Whether a CIE names a personality routine. That is only called, so a PLT entry will do."""
    target = reference.target
    is_function = target.definition.type == STT.FUNC or target.definition.kind is Kind.UNDEFINED
    is_fixed = row.base is not Base.ZERO or not link.plan.command.is_position_independent
    return is_eh_frame(reference.section) and target.preemptible and is_function and is_fixed


def _leave_to_loader(link: Link, reference: Reference, row: RelocationType) -> None:
    """Adds a dynamic relocation for the field, or fails if the loader has no suitable type."""
    _, relocation, target, place = reference
    is_distance = row.base is Base.PLACE and row.size == link.plan.arch.word_size
    if is_distance and target.preemptible and link.cpu.dynamic_distance is not None:
        _patch_at_load_time(link, reference)
        words.import_symbol(link, place, link.cpu.dynamic_distance, target, relocation.addend)
        return
    store = {
        Operand.SYMBOL: words.store_address,
        Operand.TP_OFFSET: tls.store_tp_offset,
        Operand.TP_DISTANCE: tls.store_tp_distance,
        Operand.DTP_OFFSET: tls.store_dtp_offset,
    }.get(row.operand)
    if store is None or not link.plan.arch.holds_address(row):
        why = f"cannot be used in a {link.plan.command.output.value}; recompile with -fPIC"
        raise LinkFailed(link.refusal(reference, ErrorKind.NEEDS_PIC, "relocation.needs-pic", why))
    _patch_at_load_time(link, reference)
    store(link, place, target, relocation.addend)


def _patch_at_load_time(link: Link, reference: Reference) -> None:
    """Notes that the loader will write to this field. In a read-only section that is a *text
    relocation*, which may be forbidden (rules relocation.text and relocation.text-is-marked)."""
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


def _add_canonical_entries(link: Link, plt: Plt) -> None:
    """Gives a canonical PLT entry to each function whose address is needed at link time.

    Pointers to one function must be equal. So where code has the address of an imported function or
    an IFUNC built in, a PLT entry is that function's address everywhere, in other modules too (rule
    relocation.one-address)."""
    plan = link.plan
    canonical = {key_of(target) for target in plan.canonical}
    for target in plan.symbols.values():
        if target.preemptible and key_of(target) in canonical and plt.is_standalone:
            link.allocated[target] = plt.entry(target)

    targets = link.targets
    is_ifunc = targets.type == STT.GNU_IFUNC.value
    listed = map(targets.__getitem__, targets.of_symbol[is_ifunc[targets.of_symbol]].tolist())
    ifuncs = [
        target
        for target in (*listed, *plan.symbols.values())
        if words.needs_resolver(link, target) and not link.is_dropped(target)
    ]
    if not ifuncs:
        return
    known = set(ifuncs)
    references = map(link.reference, is_ifunc[link.references.target].nonzero()[0].tolist())
    fixed = [r.target for r in references if r.target in known and _needs_fixed_address(link, r)]
    if plan.command.is_program:
        # Libraries are relocated before the program is, when its resolvers cannot run yet.
        fixed += [target for target in ifuncs if target.exported]
    stubs = {link.definition_of(target): plt.stub(target, is_prepared=False) for target in fixed}
    for target in ifuncs:
        if stub := stubs.get(link.definition_of(target)):
            link.allocated[target] = stub


def _needs_fixed_address(link: Link, reference: Reference) -> bool:
    """Whether the field needs an address at link time, as the loader cannot store an IFUNC's."""
    section, relocation, _, _ = reference
    row = link.plan.arch.relocations[relocation.type]
    is_pointer = link.plan.arch.holds_address(row)
    is_patchable = is_pointer and section.flags & SHF.WRITE and relocation.addend == 0
    is_address = row.operand is Operand.SYMBOL and row.effect is not Effect.SUBTRACT
    return section.is_loaded and is_address and not is_patchable


def make_weak_references_dynamic(link: Link) -> None:
    """Leaves a program's undefined weak symbols to the loader, if the dialect does so.

    A newer library may define such a symbol. The plan requires only that it is zero if none does
    (rule resolution.weak-left-to-loader). This is possible only if every reference to the symbol
    goes through the GOT or the PLT."""
    plan = link.plan
    if not plan.needed or plan.command.dynamic_undefined_weak is not None:
        return
    targets, references = link.targets, link.references
    is_weak = targets.names_where(_may_be_dynamic)
    chosen = is_weak[references.target] & plan.inputs.is_loaded[references.section]
    uses: dict[int, set[Operand]] = defaultdict(set)
    for target, row in zip(
        references.target[chosen].tolist(), references.row[chosen].tolist(), strict=True
    ):
        uses[target].add(link.rows.listed[row].operand)
    opened = [target for target, own in uses.items() if own - {Operand.CALL} == {Operand.GOT_SLOT}]
    if opened and plan.dialect("undefined-weak") == "loader":
        for target in opened:
            targets.names[target - targets.first_name] = replace(targets[target], preemptible=True)


def _may_be_dynamic(target: ResolvedSymbol) -> bool:
    return words.is_zero(target) and target.visibility == STV.DEFAULT
