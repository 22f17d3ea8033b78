"""Relocations that are not where, or not for what, their ABI defines them."""

from collections.abc import Iterator
from itertools import chain, groupby

from linkmodel.arch.code import cpu_of
from linkmodel.arch.conventions import conventions_of
from linkmodel.arch.table import Base, Effect, Operand
from linkmodel.formats.elf.abi import SHF, STB, STT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.check.irregular.results import Irregularities, doubtful, refusable
from linkmodel.link.errors import ErrorKind
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol

_WITHOUT_ADDRESS = (Operand.NONE, Operand.SYMBOL, Operand.DTP_OFFSET, Operand.SIZE)
_CALLS_TLS_GET_ADDR = (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS)
_TLS_SLOTS = (*_CALLS_TLS_GET_ADDR, Operand.TP_OFFSET_SLOT, Operand.TLS_DESCRIPTOR)


def check_sites(plan: Plan) -> Irregularities:
    """One of each section's faults is enough."""
    for section in plan.live:
        if section.relocations and not section.is_compressed:
            if why := next(_faults(plan, section), None):
                yield doubtful(why, section)
            elif why := next(chain(_refusals(plan, section), _odd_sums(plan, section)), None):
                yield refusable(why)
    for error in plan.permitted_errors:
        if error.kind is ErrorKind.TLS_MISMATCH and error.section:
            yield doubtful(error.message, error.section)
    if _lacks_got_address(plan):
        yield doubtful("a distance from the GOT, whose own address no code computes")


def _lacks_got_address(plan: Plan) -> bool:
    """Some site counts from the GOT, and none computes its address. No compiler writes that."""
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
    arch, cpu, data = plan.arch, cpu_of(plan.arch), section.data
    sites = list(_sites(plan, section))
    for number, (site, target) in enumerate(sites):
        row, own, why = arch.relocations[site.type], target.definition, ""
        before = sites[number - 1][0] if number else None
        if not section.is_loaded:
            if row.operand not in _WITHOUT_ADDRESS or row.base is not Base.ZERO:
                why = "needs an address, in a section that has none"
        elif not cpu.is_usual(data, site):
            why = "is not on an instruction that its ABI lists"
        elif row.operand in _TLS_SLOTS and site.addend != cpu.slot_addend:
            why = "has an addend"
        elif row.operand in _CALLS_TLS_GET_ADDR and not row.immediate:
            if arch.tls_get_addr not in (
                callee.name for _, callee in sites[number + 1 : number + 2]
            ):
                why = f"is not followed by a call to {arch.tls_get_addr}"
        elif row.operand is Operand.PAIRED and own.section is not section:
            why = "has its high half in another section"
        elif own.section and not own.section.is_loaded and row.size:
            why = f"refers to {target.name}, which is not loaded"
        if own.section and own.section.flags & SHF.MERGE and is_mergeable(own.section):
            offset = own.value + (site.addend if own.type == STT.SECTION else 0)
            if not 0 <= offset < own.section.size:
                why = f"leads outside the mergeable {own.section.name}"
        is_second = before and before.offset == site.offset and arch.relocations[before.type].size
        if is_second and row.size and row.effect is Effect.SET:
            why = "is the second relocation of its field"
        if why:
            yield f"{_where(plan, section, site)}, which {why}"


def _refusals(plan: Plan, section: Section) -> Iterator[str]:
    """The planner's checks pass over unwind records, and over the output of -r."""
    is_final, is_frame = plan.command.output is not Output.RELOCATABLE, is_eh_frame(section)
    starts = [address for _, address in plan.command.section_starts]
    lowest = max([plan.command.image_base or conventions_of(plan.arch).image_base, *starts])
    for site, target in _sites(plan, section):
        row, own, why = plan.arch.relocations[site.type], target.definition, ""
        if is_frame and is_final and row.operand is Operand.SYMBOL and row.effect is Effect.SET:
            if target.preemptible or (row.is_absolute and plan.command.is_position_independent):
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


def _odd_sums(plan: Plan, section: Section) -> Iterator[str]:
    """A compiler writes a sum only for a distance between two labels, in a field that holds it."""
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
