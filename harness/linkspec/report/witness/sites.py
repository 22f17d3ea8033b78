"""Witnesses about what a relocated site leads to.

The script reads the field, or the instructions that a linker may have rewritten, and follows them
through thunks, the GOT, the PLT and the dynamic relocations. It compares the end of that path with
the plan's target. So a relaxed site and an unrelaxed one give the same answer.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from linkmodel.arch.code import cpu_of
from linkmodel.arch.table import Base, BranchStub, Effect, Operand, Range, RelocationType
from linkmodel.formats.elf.abi import STB, STT, STV
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.options.command import Output
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.inputs.pieces import Cutter
from linkspec.backends.elf.audit.symbol_attributes import versioned
from linkspec.report.witness.kinds import NONE, Claims, FileWitness, Query, one_of, other_than
from linkspec.report.witness.notes import LANDING_PADS, lands
from linkspec.report.witness.scope import Scope, merged_entry
from linkspec.report.witness.symbols import imported_as

_RULES = (
    *("relocation.", "got.", "plt.", "resolution.", "archive.", "visibility.", "comdat."),
    *("export.preemptible", "export.symbolic", "layout.merged", "version.", "partial."),
    *("unwind.frames", "icf.", "layout.alignment"),
)
_ONE_ADDRESS = ("relocation.one-address", "relocation.copy")
_IN_SLOT = (Operand.GOT_SLOT, Operand.TP_OFFSET_SLOT)
_UNFOLLOWED = (
    *(Operand.NONE, Operand.GOT, Operand.PAIRED, Operand.TP_DISTANCE, Operand.TP_DISTANCE_SLOT),
    *(Operand.TLS_MODULE_SLOTS, Operand.TLS_DESCRIPTOR_CALL),
)
_BASES = {Base.ZERO: "", Base.PLACE: "place", Base.GOT: "got"}
_MOST_PAIRS = 12


class _Site(NamedTuple):
    name: str
    row: RelocationType
    target: ResolvedSymbol
    addend: int
    is_call: bool
    value: Query
    """The value that the site computes for the symbol, with the addend taken off."""


def site_witnesses(scope: Scope) -> Iterator[FileWitness]:
    if scope.plan.command.output is Output.RELOCATABLE:
        return
    takers: dict[object, list[_Site]] = {}
    for section in (each for each in scope.plan.live if each.is_loaded):
        if is_eh_frame(section) and not scope.names(str(section)):
            continue
        for site in _sites(scope, section):
            subjects = site.name, site.target.name, str(section)
            for says, test in _claims(scope, site):
                where = f"{site.name} ({site.row.name})"
                yield FileWitness(f"{where} should {says}", test, _RULES, subjects)
            takes_address = site.row.operand in (Operand.SYMBOL, Operand.GOT_SLOT)
            if takes_address and not site.is_call and site.target.definition.file:
                own = site.target.definition
                takers.setdefault((own.file, own.section, own.value), []).append(site)
    for sites in takers.values():
        yield from _one_address(sites)


def _sites(scope: Scope, section: Section) -> Iterator[_Site]:
    plan, cutter = scope.plan, Cutter(scope.plan)
    for relocations, index in scope.relocations(section):
        relocation = relocations[index]
        row = plan.arch.relocations.get(relocation.type)
        target = plan.targets[plan.live[section]][relocation.symbol]
        may_vanish = target.name == plan.arch.tls_get_addr and plan.command.is_program
        if not row or row.operand in _UNFOLLOWED or row.effect is not Effect.SET or may_vanish:
            continue
        if row.immediate:
            span = relocation.offset, _end_of_parts(scope, relocations[index:])
            addend = relocation.addend + row.ahead
            value = _code(scope, section, span, row, addend) if section.is_code else None
        elif window := cutter.window(section, relocations, index):
            addend = relocation.addend + (row.size if row.base is Base.PLACE else 0)
            value = _code(scope, section, (window.start, window.end), row, addend)
        else:
            value = _field(scope, section, relocation, row)
        is_branch = section.is_code and cpu_of(plan.arch).is_branch(section.data, relocation)
        if value:
            name, is_call = f"{section}{relocation.offset:+#x}", row.operand is Operand.CALL
            yield _Site(name, row, target, relocation.addend, is_call or is_branch, value)


def _end_of_parts(scope: Scope, relocations: Sequence[Relocation]) -> int | None:
    """The end of the instructions that together build one value. None if they are not adjacent."""
    rows, first = scope.plan.arch.relocations, relocations[0]
    end, seen = first.offset + rows[first.type].size, {first.type}
    if not rows[first.type].is_part:
        return end
    for other in (r for r in relocations[1:] if r.type in rows and rows[r.type].is_part):
        is_same = other.symbol == first.symbol or rows[other.type].operand is Operand.PAIRED
        if not is_same or other.type in seen or other.offset > end + 4:
            break
        end = other.offset + rows[other.type].size
        seen.add(other.type)
    return end if len(seen) > 1 else None


def _code(
    scope: Scope, section: Section, span: tuple[int, int | None], row: RelocationType, addend: int
) -> Query | None:
    reads_slot = row.operand in (*_IN_SLOT, Operand.TLS_DESCRIPTOR)
    if span[1] is None or (addend and reads_slot):
        return None
    start, end = scope.address(section, span[0]), scope.address(section, span[1])
    if not (start and end):
        return None
    entry = Query("thumb", start) if row.state else start
    value = Query("code", entry, end, "slot" if reads_slot else "address")
    if row.states and row.base is Base.PLACE:
        value = Query("from_place", value, start)
    return Query("plus", value, -addend) if addend else value


def _field(
    scope: Scope, section: Section, relocation: Relocation, row: RelocationType
) -> Query | None:
    place = scope.address(section, relocation.offset)
    if place is None or row.base not in _BASES or not row.size:
        return None
    is_signed = row.range is not Range.UNSIGNED
    value = Query("field", place, row.size, is_signed, _BASES[row.base])
    value = Query("plus", value, -relocation.addend) if relocation.addend else value
    return Query("slot", value) if row.operand in _IN_SLOT else value


def _claims(scope: Scope, site: _Site) -> Claims:
    plan, target, row = scope.plan, site.target, site.row
    own, tls = target.definition, plan.arch.tls
    name = f"{target.name} in {own.file}" if own.file else target.name
    if scope.rule == LANDING_PADS:
        if not site.is_call or row.base is not Base.PLACE:  # A large model calls a register.
            yield from lands(scope, Query("identity", site.value))
        return
    if row.operand is Operand.SIZE:
        if own.is_in_output and not target.preemptible:
            yield f"hold the size of {name}", one_of(Query("show", site.value), hex(own.size))
        return
    if row.operand is Operand.DTP_OFFSET and plan.command.is_program:
        return  # It counts from the thread pointer if its sequence was relaxed.
    if row.operand.is_thread_local:
        origin = "block" if row.operand is Operand.DTP_OFFSET else "above" if tls.is_above else ""
        reached = Query("show", Query("variable", site.value, origin, tls.gap, tls.dtp_bias))
    elif site.is_call:
        reached = Query("show", Query("called", _past_thunks(scope, site)))
    else:
        reached = Query("show", Query("addressed", site.value))
    if target.preemptible and row.operand is not Operand.DTP_OFFSET:
        says = f"reach {versioned(target.name, target.version, True)} through the loader"
        yield says, one_of(reached, *imported_as(scope, target))
    elif own.kind is Kind.ABSOLUTE:
        value, wanted = (Query("low_bits", v, row.width) for v in (site.value, own.value))
        test = one_of(Query("show", site.value), Query("hex", own.value))
        is_narrow = row.base is Base.ZERO and row.range is not Range.SIGNED and not row.immediate
        yield (
            f"give {own.value:#x}, the value of {name}",
            one_of(value, wanted) if is_narrow else test,
        )
    elif own.kind is Kind.UNDEFINED:
        if not site.is_call and not row.operand.is_thread_local:
            late = imported_as(scope, target) if target.visibility == STV.DEFAULT else []
            yield f"give zero for {name}", one_of(reached, "0x0", *late)
    elif own.section and is_mergeable(own.section) and (own.bind == STB.LOCAL):
        yield from _merged_entry(site, own.section)
    elif home := scope.home(target):
        kind = "thread_local" if own.is_thread_local else "here"
        wanted = Query("chosen_by" if own.type == STT.GNU_IFUNC else kind, home)
        yield f"reach {name}", one_of(reached, Query("show", wanted))
    is_plain = own.type != STT.GNU_IFUNC and not (target.preemptible or own.is_thread_local)
    if scope.rule == "layout.alignment" and own.section and is_plain:
        # This needs no symbol at the target, which folding may have dropped.
        start = Query("address_of", Query("plus", site.value, -own.value))
        test = one_of(Query("remainder", start, own.section.align), 0)
        yield f"find {own.section} at a multiple of {own.section.align}", test
    if own.kind is Kind.COMMON and not (target.preemptible or own.is_thread_local):
        for file, address in scope.losers(target):
            test = other_than(reached, Query("show", Query("here", address)))
            yield f"reach the COMMON {target.name}, and not that of {file}", test
    if own.kind is Kind.LINKER and not target.preemptible:
        yield f"give {name} an address in the image", one_of(_position(site), "in the image")


def _past_thunks(scope: Scope, site: _Site) -> Query:
    """The target's own code may look like a thunk, so the script is told where to stop."""
    if site.row.branch_stub is not BranchStub.THUNK:
        return site.value
    home = scope.home(site.target)
    return Query("past_thunks", site.value, Query("here", home) if home else NONE)


def _position(site: _Site) -> Query:
    return Query("position", Query("address_of", site.value))


def _merged_entry(site: _Site, section: Section) -> Claims:
    """A reference into a mergeable section may lead to any equal string or constant."""
    own = site.target.definition
    shift = site.addend if own.type == STT.SECTION else 0
    offset, address = own.value + shift, Query("address_of", Query("plus", site.value, shift))
    start, wanted = merged_entry(section, offset)
    if not wanted:
        return
    found = Query("contents", address, wanted)
    yield f"reach the bytes of {section}{offset:+#x}", one_of(found, wanted)
    align = min(section.align, offset & -offset or section.align)
    if align > 1 and offset == start:
        yield f"reach a multiple of {align}", one_of(Query("remainder", address, align), 0)


def _one_address(sites: Sequence[_Site]) -> Iterator[FileWitness]:
    target = sites[0].target
    if not (target.preemptible or target.definition.type == STT.GNU_IFUNC):
        return
    for first, second in islice(combinations(sites, 2), _MOST_PAIRS):
        one, other = (Query("show", Query("identity", each.value)) for each in (first, second))
        says = f"{first.name} and {second.name} should take one address for {target.name}"
        yield FileWitness(says, one_of(other, one), _ONE_ADDRESS, (first.name, target.name))
    if target.exported and not target.preemptible:
        export = Query("export", versioned(target.name, target.version, target.hidden_version))
        for site in sites:
            test = one_of(Query("show", export), Query("show", Query("identity", site.value)))
            says = f"other modules should get the address that {site.name} takes for {target.name}"
            yield FileWitness(says, test, _ONE_ADDRESS, (site.name, target.name))
