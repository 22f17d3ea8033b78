"""Relocations that are used on instructions or symbols for which their ABI does not define them."""

from collections.abc import Iterator
from itertools import groupby, islice

from linkmodel.arch.code import cpu_of
from linkmodel.arch.conventions import conventions_of
from linkmodel.arch.table import Base, Effect, Operand, RelocationType
from linkmodel.formats.elf.abi import SHF, STB, STT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.check.irregular.results import Irregularities, permitted_error, unknown_input
from linkmodel.link.check.undefined import is_missing
from linkmodel.link.errors import ErrorKind
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol

_WITHOUT_ADDRESS = (Operand.NONE, Operand.SYMBOL, Operand.DTP_OFFSET, Operand.SIZE)
_CALLS_TLS_GET_ADDR = (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS)
_TLS_SLOTS = (*_CALLS_TLS_GET_ADDR, Operand.TP_OFFSET_SLOT, Operand.TLS_DESCRIPTOR)


def check_sites(plan: Plan) -> Irregularities:
    """Reports only the first fault of each section."""
    for section in plan.live:
        if section.relocations and not section.is_compressed:
            if why := next(_faults(plan, section), None):
                yield unknown_input(why, section)
            elif why := next(_refusals(plan, section), None):
                yield permitted_error(why)
            yield from map(permitted_error, islice(_irregular_sums(plan, section), 1))
    yield from _check_dead_frames(plan)
    for error in plan.permitted_errors:
        if error.kind is ErrorKind.TLS_MISMATCH and error.section:
            # The gABI lets only thread-local relocations refer to thread-local symbols.
            yield unknown_input(error.message, error.section)
    if _lacks_got_address(plan):
        yield permitted_error(
            "there is a distance from the GOT, whose own address no code computes"
        )


def _check_dead_frames(plan: Plan) -> Irregularities:
    """Some linkers scan the unwind records of discarded code, and keep its personality routine."""
    if plan.command.output is Output.RELOCATABLE:
        return
    for file in plan.objects:
        for section in (s for s in file.sections if is_eh_frame(s) and s not in plan.live):
            for site in section.relocations:
                row, target = plan.arch.relocations.get(site.type), plan.targets[file][site.symbol]
                if (
                    row is None
                    or is_missing(plan.command, target)
                    or _is_patched(plan, row, target)
                ):
                    yield permitted_error(f"{_where(plan, section, site)} cannot be applied")


def _is_patched(plan: Plan, row: RelocationType, target: ResolvedSymbol) -> bool:
    """Whether the relocation would need a dynamic relocation."""
    moves = row.is_absolute and plan.command.is_position_independent
    is_address = row.operand is Operand.SYMBOL and row.effect is Effect.SET
    return is_address and (moves or target.preemptible)


def _lacks_got_address(plan: Plan) -> bool:
    """Whether a relocation is relative to the GOT, though none computes the GOT's address."""
    kinds = set(plan.inputs.sites.type.tolist()) & plan.arch.relocations.keys()
    rows = [plan.arch.relocations[kind] for kind in kinds]
    is_computed = any(row.operand is Operand.GOT for row in rows)
    return not is_computed and any(row.base is Base.GOT for row in rows)


def _sites(plan: Plan, section: Section) -> Iterator[tuple[Relocation, ResolvedSymbol]]:
    targets = plan.targets[plan.live[section]]
    return ((site, targets[site.symbol]) for site in section.relocations)


def _where(plan: Plan, section: Section, site: Relocation) -> str:
    return f"{plan.arch.relocation_name(site.type)} at {section}{site.offset:+#x}"


def _faults(plan: Plan, section: Section) -> Iterator[str]:
    sites, rows = list(_sites(plan, section)), plan.arch.relocations
    padding = conventions_of(plan.arch).padding_type
    for number, (site, target) in enumerate(sites):
        row, why = rows[site.type], _fault(plan, section, site, target)
        callees = (callee.name for _, callee in sites[number + 1 : number + 2])
        is_call = row.operand in _CALLS_TLS_GET_ADDR and not row.immediate
        if is_call and not _is_literal(plan, row) and plan.arch.tls_get_addr not in callees:
            why = f"is not followed by a call to {plan.arch.tls_get_addr}"
        before = sites[number - 1][0]
        is_second = number and before.offset == site.offset and rows[before.type].size
        if is_second and row.size and row.effect is Effect.SET:
            why = "is the second relocation that sets its field"
        if site.type == padding and not _is_enough_padding(section, site):
            why = "marks too little padding, or asks for more alignment than its section has"
        if why:
            yield f"{_where(plan, section, site)}, which {why}"


def _is_literal(plan: Plan, row: RelocationType) -> bool:
    """Arm keeps the distance to a TLS slot in a literal pool, away from the code that uses it. Its
    addend is the distance from that code."""
    return row.base is Base.PLACE and not row.immediate and not cpu_of(plan.arch).slot_addend


def _fault(plan: Plan, section: Section, site: Relocation, target: ResolvedSymbol) -> str:
    row, cpu, target_section = (
        plan.arch.relocations[site.type],
        cpu_of(plan.arch),
        target.definition.section,
    )
    if target_section and target_section.flags & SHF.MERGE and is_mergeable(target_section):
        is_section = target.definition.type == STT.SECTION
        if (
            not 0
            <= target.definition.value + (site.addend if is_section else 0)
            < target_section.size
        ):
            return f"leads outside the mergeable {target_section.name}"
    if not section.is_loaded:
        is_plain = row.operand in _WITHOUT_ADDRESS and row.base is Base.ZERO
        return "" if is_plain else "needs an address, but is in a section that is not loaded"
    if not cpu.is_usual(section.data, site):
        return "is not on an instruction that its ABI lists"
    if row.operand in _TLS_SLOTS and site.addend != cpu.slot_addend and not _is_literal(plan, row):
        return "has an addend"
    if row.operand is Operand.DTP_OFFSET and plan.command.is_program and not section.is_code:
        return "is in data, where linkers differ on what a DTP offset counts from"
    if row.operand is Operand.PAIRED and target_section is not section:
        return "has its high half in another section"
    if (
        target_section
        and row.size
        and (not target_section.is_loaded or target_section.flags & SHF.EXCLUDE)
    ):
        return f"refers to {target.name}, which is not loaded"
    return ""


def _is_enough_padding(section: Section, site: Relocation) -> bool:
    """R_RISCV_ALIGN's addend is the size of the padding. The alignment is the next power of two."""
    align = 1 << site.addend.bit_length()
    is_inside = site.offset + site.addend <= section.size
    return is_inside and -site.offset % align <= site.addend and align <= section.align


def _refusals(plan: Plan, section: Section) -> Iterator[str]:
    """Errors that the planner does not look for: in unwind records, unloaded sections or under
    -r."""
    is_final, is_frame = plan.command.output is not Output.RELOCATABLE, is_eh_frame(section)
    starts = [address for _, address in plan.command.section_starts]
    lowest = max([plan.command.image_base or conventions_of(plan.arch).image_base, *starts])
    for site, target in _sites(plan, section):
        row, own, why = plan.arch.relocations[site.type], target.definition, ""
        if is_frame and is_final and _is_patched(plan, row, target):
            why = "would have the loader patch an unwind record"
        elif section.is_loaded and not is_frame and not is_final:
            if own.section in plan.discarded and own.bind == STB.LOCAL:
                why = f"refers to {target.name} in a dropped COMDAT group"
        elif not section.is_loaded and is_final and row.size and not row.is_part:
            start = lowest if own.section and own.section.is_loaded else 0
            if row.operand is Operand.SYMBOL and not row.fits(start + own.value + site.addend):
                why = "may not fit"
        if why:
            yield f"{_where(plan, section, site)} {why}"


def _irregular_sums(plan: Plan, section: Section) -> Iterator[str]:
    """Compilers emit RISC-V's ADD and SUB relocations only in pairs, for a distance that fits."""
    rows = plan.arch.relocations
    terms = (each for each in _sites(plan, section) if rows[each[0].type].effect is not Effect.SET)
    for _, group in groupby(terms, key=lambda term: term[0].offset):
        (plus, end), *rest = group
        row, where = rows[plus.type], _where(plan, section, plus)
        shapes = [(rows[site.type].effect, rows[site.type].width) for site, _ in rest]
        if row.effect is Effect.SUBTRACT or shapes != [(Effect.SUBTRACT, row.width)]:
            yield f"{where} is not one of a pair"
            continue
        ((minus, start),) = rest
        distance = end.definition.value + plus.addend - start.definition.value - minus.addend
        is_known = end.definition.section is start.definition.section
        if row.width < 32 and (distance >> row.width or not is_known):
            yield f"{where} may not fit"
