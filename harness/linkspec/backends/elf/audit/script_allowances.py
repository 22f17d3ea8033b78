"""What is a fault of a linker that chooses the layout, but not of one that was given it.

A script may start at address zero, put code and data on one page, or leave no room for the headers.
Such a program may well not run. That is the script's doing, so it is noted and not blamed.
"""

from collections.abc import Iterable

from linkmodel.link.plan import Plan
from linkmodel.link.script.matching import first_match
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_UP_TO_THE_SCRIPT = {
    "structure.segments": ("null", "order"),
    "structure.options": ("page",),
    "structure.relro": ("hole", "too-much", "too-little"),
    "layout.permissions": ("page",),
    "layout.contents": ("page",),
}


def spare_script(plan: Plan, faults: Iterable[Fault], notes: list[Reason]) -> Faults:
    for fault in faults:
        if plan.script.replaces_default and _is_scripts_doing(plan, fault):
            notes.append(
                Reason(Code.EXEMPTION, f"left to the script: {fault.message}", "left-to-the-script")
            )
        else:
            yield fault


def _is_scripts_doing(plan: Plan, fault: Fault) -> bool:
    if (fault.rule, fault.kind) == ("structure.segments", "phdr"):
        return not plan.script.leaves_room_for_headers
    if (fault.rule, fault.kind) == ("unwind.frames", "missing"):
        # GNU ld keeps unwind records from being collected only by a KEEP in its built-in script.
        match = first_match(plan.script.source, "", ".eh_frame")
        return plan.command.gc_sections and not (match and match.rule.keeps)
    if fault.rule == "table.sections" and fault.kind in ("align", "place"):
        # A stated address is exact, aligned or not. NOLOAD need not be in any segment.
        excused = (
            output.name
            for output in plan.script.source.outputs
            if (output.address is not None if fault.kind == "align" else output.is_noload)
        )
        return not set(excused).isdisjoint(fault.message.split())
    return fault.kind in _UP_TO_THE_SCRIPT.get(fault.rule, ())
