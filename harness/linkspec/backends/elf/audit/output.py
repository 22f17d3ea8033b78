"""The audit of one output, from its headers to its last relocation."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain

from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.contents.commons import check_commons
from linkspec.backends.elf.audit.contents.confirm import confirm_member, confirm_resolution
from linkspec.backends.elf.audit.contents.members import check_left_out
from linkspec.backends.elf.audit.contents.missing import why_lost
from linkspec.backends.elf.audit.contents.places import check_places
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage, without_veneers
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.layout.losing_definitions import LosingDefinitions
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.runs import check_run
from linkspec.backends.elf.audit.relocatable import confirm as confirm_relocatable
from linkspec.backends.elf.audit.relocatable.check import check_partial
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.audit.script.check import check_script
from linkspec.backends.elf.audit.script_allowances import spare_script
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.segments.header import load_output
from linkspec.backends.elf.audit.sites.dynamic import check_dynamic
from linkspec.backends.elf.audit.sites.frames import check_frames
from linkspec.backends.elf.audit.sites.identity import (
    check_copies,
    check_function_addresses,
    function_addresses,
)
from linkspec.backends.elf.audit.sites.names import check_header_fields, check_made_names
from linkspec.backends.elf.audit.sites.partial_fields import settle_parts
from linkspec.backends.elf.audit.sites.relocations import site_findings, wrong_sites
from linkspec.backends.elf.audit.tables.check import check_tables
from linkspec.backends.elf.audit.tally import Tally, summarise
from linkspec.backends.elf.audit.views import address_of, layout_of, sites_of
from linkspec.results import Code, Finding


def audit_output(plan: Plan, data: bytes) -> Audit:
    """Whatever the data is, what is wrong with it comes back as findings."""
    if plan.command.output is Output.RELOCATABLE:
        tally = check_partial(Expected.of(plan), data)
        return Audit(
            **vars(tally),
            confirms_resolution=partial(confirm_relocatable.confirm_resolution, plan, tally),
            confirms_member=partial(confirm_relocatable.confirm_member, plan, tally, data),
        )
    image, seen = load_output(Expected.of(plan), data)
    tally = Tally(seen.findings, seen.reasons)
    try:
        # A script with PHDRS may leave out PT_DYNAMIC, and with it what the loader is to do.
        is_hidden = plan.script.source.skipped and plan.is_dynamic and image and not image.dynamic
        if image is not None and not is_hidden:
            with _collector_paused():
                return _audit_image(plan, image, tally)
    except FormatError as error:
        tally.findings.append(Finding("structure.dynamic", str(error)))
    count = sum(len(section.relocations) for section in plan.live if section.is_loaded)
    return Audit(tally.findings, tally.reasons, 0, Counter({"the output cannot be loaded": count}))


def _without_ambiguous(plan: Plan) -> Plan:
    if not plan.ambiguous:
        return plan
    return replace(
        plan, symbols={k: t for k, t in plan.symbols.items() if not plan.is_ambiguous(t)}
    )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """An audit keeps nearly all that it makes, so looking for garbage only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _audit_image(plan: Plan, image: Image, tally: Tally) -> Audit:
    recovery = Recovery(plan, LoadedImage(plan, image, without_veneers(plan, image)))
    solver, losers, hints = recovery.solver, LosingDefinitions(recovery), Hints(image)

    settle_parts(solver)
    recovery.finder.refresh()
    lost = {p: why_lost(losers, p) for p in recovery.inventory.live if p not in solver.places}
    for piece in lost:
        tally.unchecked["the section was not found"] += len(piece.references)
    blamed = {piece for piece, fault in lost.items() if fault}
    if unfound := [p for p in lost if p not in blamed and not p.is_blank and recovery.is_sought(p)]:
        message = f"{len(unfound)} live sections were not found, such as {unfound[0]}"
        tally.note(Code.UNCHECKED_SECTION, message, str(unfound[0]))
    wrong = wrong_sites(recovery, tally.unchecked)
    tally.findings += site_findings(losers, [s for s in wrong if s.reference.goal not in blamed])

    taken = function_addresses(recovery)
    faults = chain(
        filter(None, lost.values()),
        check_places(losers),
        check_commons(recovery, hints),
        check_frames(recovery, tally.unchecked),
        *(check_run(run, solver) for run in recovery.runs),
        check_header_fields(recovery),
        check_made_names(recovery),
        check_function_addresses(recovery, taken),
        check_copies(recovery),
        check_dynamic(recovery),
        check_left_out(losers, hints),
        check_script(losers, hints),
    )
    tally.add(summarise(spare_script(plan, faults)))

    layout = layout_of(recovery, taken)
    seen = check_tables(_without_ambiguous(plan), image, layout)
    frames = {record for unwinding in recovery.inventory.unwindings for record in unwinding}
    count = sum(len(piece.references) for piece in (*recovery.inventory.live, *frames))
    return Audit(
        findings=tally.findings + seen.findings,
        checked=count - tally.unchecked.total(),
        unchecked=+tally.unchecked,
        reasons=list(dict.fromkeys(tally.reasons + seen.reasons)),
        layout=layout,
        address_of=partial(address_of, recovery, hints),
        confirms_resolution=partial(confirm_resolution, losers),
        confirms_member=partial(confirm_member, losers),
        sites=partial(sites_of, recovery),
    )
