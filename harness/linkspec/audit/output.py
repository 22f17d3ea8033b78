"""The audit of one output, from its headers to its last relocation."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

from linkmodel.arch.code import cpu_of
from linkmodel.formats.errors import FormatError
from linkmodel.formats.image import Image
from linkmodel.link.command import Output
from linkmodel.link.plan import Plan
from linkspec.audit import confirm_relocatable
from linkspec.audit.check_commons import check_commons
from linkspec.audit.check_dynamic import check_dynamic
from linkspec.audit.check_frames import check_frames
from linkspec.audit.check_identity import check_copies, check_function_addresses, function_addresses
from linkspec.audit.check_lost import why_lost
from linkspec.audit.check_names import check_header_fields, check_made_names
from linkspec.audit.check_parts import settle_parts
from linkspec.audit.check_pieces import check_places
from linkspec.audit.check_script import check_script
from linkspec.audit.check_sites import site_findings, wrong_sites
from linkspec.audit.confirm import confirm_member, confirm_resolution
from linkspec.audit.hints import Hints
from linkspec.audit.members import check_left_out
from linkspec.audit.memory import Memory
from linkspec.audit.partial import check_partial
from linkspec.audit.recover import Recovery
from linkspec.audit.result import Audit
from linkspec.audit.rivals import Rivals
from linkspec.audit.runs import check_run
from linkspec.audit.script_allowances import spare_script
from linkspec.audit.structure import load_output
from linkspec.audit.tables import check_tables
from linkspec.audit.tally import Tally, summarise
from linkspec.audit.veneers import without_veneers
from linkspec.audit.views import address_of, layout_of, sites_of
from linkspec.findings import Finding


def audit_output(plan: Plan, data: bytes) -> Audit:
    """Whatever the data is, what is wrong with it comes back as findings."""
    if plan.command.output is Output.RELOCATABLE:
        tally = check_partial(plan, data)
        return Audit(
            tuple(tally.findings),
            tally.checked,
            tally.unchecked,
            tuple(tally.notes),
            confirms_resolution=partial(confirm_relocatable.confirm_resolution, plan, tally),
            confirms_member=partial(confirm_relocatable.confirm_member, plan, tally, data),
        )
    image, seen = load_output(plan, data)
    tally = Tally(seen.findings, notes=seen.notes)
    try:
        if image is not None:
            with _collector_paused():
                return _audit_image(plan, image, tally)
    except FormatError as error:
        tally.findings.append(Finding("structure.dynamic", str(error)))
    count = sum(len(section.relocations) for section in plan.live if section.is_loaded)
    return Audit(tuple(tally.findings), 0, {"the output cannot be loaded": count}, (*tally.notes,))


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
    cpu = cpu_of(plan.arch)
    memory = Memory(image, plan.arch, plan.command.is_program, without_veneers(plan, image, cpu))
    recovery = Recovery(plan, memory, cpu)
    board, rivals, hints = recovery.board, Rivals(recovery), Hints(image)

    settle_parts(board)
    recovery.finder.refresh()
    lost = {p: why_lost(rivals, p) for p in recovery.inventory.live if p not in board.places}
    for piece in lost:
        tally.unchecked["the section was not found"] += len(piece.references)
    blamed = {piece for piece, fault in lost.items() if fault}
    if unfound := [p for p in lost if p not in blamed and not p.is_blank and recovery.is_sought(p)]:
        tally.notes.append(f"{len(unfound)} live sections were not found, such as {unfound[0]}")
    wrong = wrong_sites(recovery, tally.unchecked)
    tally.findings += site_findings(rivals, [s for s in wrong if s.reference.goal not in blamed])

    taken = function_addresses(recovery)
    faults = chain(
        filter(None, lost.values()),
        check_places(rivals),
        check_commons(recovery, hints),
        check_frames(recovery, tally.unchecked),
        *(check_run(run, board) for run in recovery.runs),
        check_header_fields(recovery),
        check_made_names(recovery),
        check_function_addresses(recovery, taken),
        check_copies(recovery),
        check_dynamic(recovery, tally.notes),
        check_left_out(rivals, hints, tally.notes),
        check_script(rivals, hints, tally.notes),
    )
    tally.findings += summarise(spare_script(plan, faults, tally.notes))

    layout = layout_of(recovery, taken)
    seen = check_tables(plan, image, layout)
    frames = {record for unwinding in recovery.inventory.unwindings for record in unwinding}
    count = sum(len(piece.references) for piece in (*recovery.inventory.live, *frames))
    return Audit(
        findings=(*tally.findings, *seen.findings),
        checked=count - tally.unchecked.total(),
        unchecked=+tally.unchecked,
        notes=tuple(dict.fromkeys((*tally.notes, *seen.notes))),
        layout=layout,
        address_of=partial(address_of, recovery, hints),
        confirms_resolution=partial(confirm_resolution, rivals),
        confirms_member=partial(confirm_member, rivals),
        sites=partial(sites_of, recovery),
    )
