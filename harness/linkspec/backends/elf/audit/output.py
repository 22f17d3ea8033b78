"""Audits one output: recovers its layout, runs every check, and accounts for its bytes."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, count

from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import PT, SHF
from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.init_arrays import init_sections
from linkspec.backends.elf.audit.accounts.inputs import own_inputs
from linkspec.backends.elf.audit.accounts.leftovers import Leftovers
from linkspec.backends.elf.audit.accounts.linkage import check_linkage
from linkspec.backends.elf.audit.accounts.relocation_tables import RelocationTables
from linkspec.backends.elf.audit.accounts.routes import Routes
from linkspec.backends.elf.audit.contents import confirm, members, places
from linkspec.backends.elf.audit.contents.missing import why_lost
from linkspec.backends.elf.audit.decode.bases import Bases
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage, without_veneers
from linkspec.backends.elf.audit.inputs.inventory import ARRAY_TAGS
from linkspec.backends.elf.audit.layout.implied_bases import (
    ImpliedBases,
    adopt_implied_bases,
    check_implied_bases,
)
from linkspec.backends.elf.audit.layout.losing_definitions import LosingDefinitions
from linkspec.backends.elf.audit.layout.recover import Recovery, Voting
from linkspec.backends.elf.audit.layout.runs import check_run
from linkspec.backends.elf.audit.layout.seeds import seeds_of
from linkspec.backends.elf.audit.notes.check import check_notes
from linkspec.backends.elf.audit.ownership import account_for
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.audit.script_allowances import spare_script
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.segments.header import ImageReader, load_output
from linkspec.backends.elf.audit.segments.options import unchecked_options
from linkspec.backends.elf.audit.sites import dynamic, frames, identity, names, relocations
from linkspec.backends.elf.audit.sites.branches import check_branches_into_sequences
from linkspec.backends.elf.audit.sites.partial_fields import settle_parts
from linkspec.backends.elf.audit.tables.check import check_tables
from linkspec.backends.elf.audit.tally import summarise
from linkspec.backends.elf.audit.views import address_of, layout_of, sites_of
from linkspec.results import Code, Finding, Observations

FEWEST_SITES_IN_BULK = 1200
"""With fewer relocations and sections than this, the solver alone is faster than the bulk check."""
_MOST_ATTEMPTS = 6


def audit_output(plan: Plan, data: bytes, read: ImageReader = read_image) -> Audit:
    """Audit an output against its plan. Damaged data gives findings, never an exception."""
    if plan.command.output is Output.RELOCATABLE:
        from linkspec.backends.elf.audit.relocatable import confirm as confirm_relocatable
        from linkspec.backends.elf.audit.relocatable.check import check_partial

        result = check_partial(Expected.of(plan), data)
        is_wrong = bool(result.findings)
        return Audit(
            **vars(result),
            confirms_resolution=partial(confirm_relocatable.confirm_resolution, plan, is_wrong),
            confirms_member=partial(confirm_relocatable.confirm_member, plan, is_wrong, data),
        )
    if plan.command.is_flat:
        from linkspec.backends.elf.audit.script.flat import audit_flat

        return audit_flat(plan, data, _audit_file)
    if plan.script.source.has_sections:
        from linkspec.backends.elf.audit.script.views import audit_views

        return audit_views(plan, data, read, _audit_file)
    return _audit_file(plan, data, read)


def _audit_file(plan: Plan, data: bytes, read: ImageReader) -> Audit:
    image, seen = load_output(link := Expected.of(plan), data, read)
    if image:
        seen.add(check_notes(link, image))
    try:
        # A script with PHDRS may leave out PT_DYNAMIC, and then the dynamic tables cannot be found.
        is_hidden = plan.script.source.obstacles and plan.is_dynamic and image and not image.dynamic
        if image is not None and not is_hidden:
            seen.reasons += unchecked_options(plan)
            with _collector_paused():
                return _audit_with_best_bases(plan, image, seen)
    except FormatError as error:
        seen.findings.append(Finding("structure.dynamic", str(error)))
    sites = sum(len(section.relocations) for section in plan.live if section.is_loaded)
    return Audit(seen.findings, seen.reasons, 0, Counter({"the output cannot be loaded": sites}))


def _audit_with_best_bases(plan: Plan, image: Image, seen: Observations) -> Audit:
    """Audit with the GOT's address and the global pointer that the symbol table gives. If that
    finds a fault, try the values that the code implies, since the symbol table may be wrong."""

    def audit(bases: Bases) -> Audit:
        own = Observations()
        own.add(seen)
        return _audit_image(plan, image, own, bases)

    def count_faults(result: Audit) -> int:
        loaded = (f for f in result.findings if not f.rule.startswith("table."))
        return sum(len(finding.instances) for finding in loaded)

    first = audit(hinted := Bases(plan.arch, image))
    if not (hinted.has_used_hint and (count_faults(first) or first.unchecked)):
        return first
    second = audit(Bases(plan.arch, image, uses_hints=False))
    if second.unchecked.total() > first.unchecked.total():
        return first
    return min(first, second, key=lambda result: (count_faults(result), result.unchecked.total()))


def _without_ambiguous(plan: Plan) -> Plan:
    if not plan.ambiguous:
        return plan
    certain = {key: target for key, target in plan.symbols.items() if not plan.is_ambiguous(target)}
    return replace(plan, symbols=certain)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause Python's garbage collector. An audit keeps nearly every object that it creates."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _recover(plan: Plan, memory: LoadedImage, vote: Voting | None) -> tuple[Recovery, ImpliedBases]:
    """Recover the layout: in bulk if the link is large, and the remainder with the solver.

    If the solver then disagrees with part of the bulk check's result, that part is handed to it
    too, and it starts again."""
    seeds, survey = seeds_of(plan, memory), None
    arrays = {array: init_sections(plan, array) for array in ARRAY_TAGS}
    if _has_enough_sites(plan):
        from linkspec.backends.elf.audit.bulk.survey import BulkCheck, can_check_in_bulk

        named = ((seed.target, seed.value) for seed in seeds if seed.is_same_kind)
        survey = BulkCheck(plan, memory, named, arrays) if can_check_in_bulk(memory) else None
    guide, implied = None, ImpliedBases()
    if plan.script.lays_out:
        from linkspec.backends.elf.audit.script.check import follow_script

        guide = follow_script
    for attempt in count(1):
        if attempt > _MOST_ATTEMPTS:
            survey = None
        confirmed = survey.confirmed() if survey else None
        recovery = Recovery(plan, memory, seeds, arrays, confirmed, guide, vote)
        settle_parts(recovery.solver)
        if recovery.solver.tracer.has_diversions:
            from linkspec.backends.elf.audit.effects.calls import settle_diversions

            settle_diversions(recovery.solver)
        implied |= (new := adopt_implied_bases(recovery))
        if not (new or (survey and survey.withdraw(recovery.doubts()))):
            break
    return recovery, implied


def _has_enough_sites(plan: Plan) -> bool:
    loaded = (section for section in plan.live if section.is_loaded)
    totals = accumulate(1 + len(section.relocations) for section in loaded)
    return any(total >= FEWEST_SITES_IN_BULK for total in totals)


def _has_link_order_sections(plan: Plan) -> bool:
    sections = plan.inputs.sections
    is_ordered = sections.flags & SHF.LINK_ORDER.value != 0
    if index := plan.arch.unwind_index:  # Its order is checked together with its entries.
        is_ordered &= sections.type != index.section_type
    return bool(is_ordered.any())


def _audit_image(plan: Plan, image: Image, seen: Observations, bases: Bases) -> Audit:
    whole_plan, sframe = plan, image.segment(PT.GNU_SFRAME)
    if sframe and sframe.memsz:
        from linkspec.backends.elf.audit.sframe import check_sframe, without_sframes

        plan = without_sframes(plan)
    memory, index = LoadedImage(plan, image, without_veneers(plan, image), bases), None
    if plan.arch.unwind_index:
        from linkspec.backends.elf.audit.layout.unwind_index import UnwindTable, without_index
        from linkspec.backends.elf.audit.sites.unwind_index import check_unwind_index

        index, plan = UnwindTable(plan, memory), without_index(plan)
    recovery, implied = _recover(plan, memory, index.vote if index else None)
    solver, losers = recovery.solver, LosingDefinitions(recovery)

    recovery.finder.refresh()
    lost = {p: why_lost(losers, p) for p in recovery.inventory.live if p not in solver.places}
    unchecked = Counter({"the section was not found": sum(len(p.references) for p in lost)})
    blamed = {piece for piece, fault in lost.items() if fault}
    if unfound := [p for p in lost if p not in blamed and not p.is_blank and recovery.is_sought(p)]:
        message = f"{len(unfound)} live sections were not found, such as {unfound[0]}"
        seen.note(Code.UNCHECKED_SECTION, message, str(unfound[0]))
    wrong = list(relocations.wrong_sites(recovery, unchecked))
    unexplained = [site for site in wrong if site.reference.goal not in blamed]
    seen.findings += relocations.site_findings(losers, unexplained)

    script = None
    if plan.script.is_present or not plan.command.is_paged:
        from linkspec.backends.elf.audit.script.check import ScriptCheck

        script = ScriptCheck(losers, index.span if index else range(0))
    taken = identity.function_addresses(recovery)
    faults = chain(
        filter(None, lost.values()),
        places.check_places(losers),
        frames.check_frames(recovery, unchecked),
        check_unwind_index(solver, index) if index else (),
        *(check_run(run, solver) for run in recovery.runs),
        check_branches_into_sequences(solver),
        names.check_header_fields(recovery),
        names.check_linker_defined(recovery),
        check_implied_bases(recovery, implied),
        identity.check_function_addresses(recovery, taken),
        identity.check_copies(recovery),
        dynamic.check_dynamic(recovery),
        members.check_left_out(losers),
        script.check() if script else (),
    )
    seen.add(summarise(spare_script(plan, faults)))

    routes = Routes(recovery, {site.reference for site in wrong}, not unchecked.total())
    tables = RelocationTables(routes)
    seen.add(summarise(chain(own_inputs(routes), check_linkage(routes), tables.check())))

    layout = layout_of(recovery, taken)
    seen.add(check_tables(_without_ambiguous(plan), image, layout))
    if plan.command.requests or plan.split_stacks:
        from linkspec.backends.elf.audit.effects.check import check_effects

        seen.add(summarise(check_effects(recovery)))
    if _has_link_order_sections(plan):
        from linkspec.backends.elf.audit.link_order import check_link_order

        seen.add(summarise(check_link_order(recovery)))
    if sframe and sframe.memsz:
        seen.add(summarise(check_sframe(whole_plan, image, sframe, layout)))

    explain = Leftovers(routes, tables.spare).explain
    return Audit(
        findings=seen.findings,
        checked=recovery.inventory.count_sites() - unchecked.total(),
        unchecked=+unchecked,
        reasons=list(dict.fromkeys(seen.reasons)),
        account=account_for(image, seen.owned, script.with_gaps(explain) if script else explain),
        layout=layout,
        address_of=partial(address_of, recovery),
        confirms_resolution=partial(confirm.confirm_resolution, losers),
        confirms_member=partial(confirm.confirm_member, losers),
        sites=partial(sites_of, recovery),
    )
