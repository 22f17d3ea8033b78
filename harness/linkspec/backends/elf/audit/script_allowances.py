"""The exemptions for a link whose layout was dictated by a linker script.

A script may start at address zero, put code and data on one page, or leave no room for the headers.
Such a program may not run, but the linker did as it was told.
"""

from collections.abc import Iterable

from linkmodel.link.plan import Plan
from linkmodel.link.script.matching import first_match
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Owned, Reason


def spare_script(plan: Plan, faults: Iterable[Fault | Reason | Owned]) -> Faults:
    for fault in faults:
        if plan.script.replaces_default and isinstance(fault, Fault):
            fault = _spare(plan, fault)
        yield fault


def _spare(plan: Plan, fault: Fault) -> Fault:
    script = plan.script
    match fault.rule, fault.kind:
        case "structure.segments", "null":
            return fault.exempt("script-starts-at-zero")
        case "structure.segments", "order":
            return fault.exempt("script-unsorts-segments")
        case "structure.segments", "phdr":
            return fault.exempt("script-omits-headers", when=not script.leaves_room_for_headers)
        case "structure.options" | "layout.permissions" | "layout.contents", "page":
            return fault.exempt("script-shares-page")
        case "structure.relro", "hole" | "too-much" | "too-little":
            return fault.exempt("script-shapes-relro")
        case "unwind.frames", "missing" if plan.command.gc_sections:
            match = first_match(script.source, "", ".eh_frame")
            return fault.exempt("unkept-eh-frame-collected", when=not (match and match.rule.keeps))
        case "table.sections", "align":
            stated = (output.name for output in script.source.outputs if output.address is not None)
            return fault.exempt("script-misaligns-section", when=fault.subject in stated)
    return fault
