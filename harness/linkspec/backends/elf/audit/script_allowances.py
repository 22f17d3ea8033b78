"""Excuses the faults that a linker script, or `-N`, has asked for.

A script may start at address zero, put code and data on one page, or leave no room for the headers.
None of that matters to a bare-metal image, so there the fault is dropped. Any other program may
fail to run, so there the fault becomes an exemption, which the result names.
"""

from collections.abc import Iterable

from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Owned, Reason

# The faults that matter only where there are pages and a loader, each with its exemption.
_OF_LOADING = {
    ("structure.segments", "null"): "script-starts-at-zero",
    ("structure.segments", "order"): "script-unsorts-segments",
    ("structure.segments", "phdr"): "script-omits-headers",
    ("structure.options", "page"): "script-shares-page",
    ("layout.permissions", "page"): "script-shares-page",
    ("layout.contents", "page"): "script-shares-page",
    ("structure.relro", "hole"): "script-shapes-relro",
    ("structure.relro", "too-much"): "script-shapes-relro",
    ("structure.relro", "too-little"): "script-shapes-relro",
}
# With PHDRS, the program headers are compared with the script instead of with these rules.
_REPLACED_BY_PHDRS = (
    "structure.stack",
    "structure.relro",
    "structure.interpreter",
    "structure.segments:phdr",
    "structure.segments:late",
)


def spare_script(plan: Plan, faults: Iterable[Fault | Reason | Owned]) -> Faults:
    script, command = plan.script, plan.command
    if not (script.replaces_default or script.source.has_sections or not command.is_paged):
        yield from faults
        return
    for fault in faults:
        if not isinstance(fault, Fault):
            yield fault
        elif not _is_irrelevant(plan, fault):
            yield _with_exemption(plan, fault)


def _is_irrelevant(plan: Plan, fault: Fault) -> bool:
    if plan.script.source.segments and {fault.rule, f"{fault.rule}:{fault.kind}"} & {
        *_REPLACED_BY_PHDRS
    }:
        return True
    if (fault.rule, fault.kind) == ("structure.options", "base"):
        # The script's own addresses override the image base, and are compared with the output.
        return plan.script.replaces_default and plan.script.source.has_sections
    frames = plan.script.tables.get(".eh_frame")
    if (fault.rule, fault.kind) == ("unwind.search-table", "start") and frames:
        return frames.output.name != ".eh_frame"  # The table points to the whole output section.
    is_of_loading = (fault.rule, fault.kind) in _OF_LOADING or fault.rule == "structure.relro"
    return is_of_loading and (plan.is_bare_metal or not plan.command.is_paged)


def _with_exemption(plan: Plan, fault: Fault) -> Fault:
    script = plan.script
    if exemption := _OF_LOADING.get((fault.rule, fault.kind)):
        return fault.exempt(
            exemption, when=fault.kind != "phdr" or not script.leaves_room_for_headers
        )
    match fault.rule, fault.kind:
        case "unwind.frames", "missing" if plan.command.gc_sections and script.replaces_default:
            match = script.tables.get(".eh_frame")
            return fault.exempt("unkept-eh-frame-collected", when=not (match and match.rule.keeps))
        case "table.sections", "align":
            stated = (output.name for output in script.source.outputs if output.address is not None)
            return fault.exempt("script-misaligns-section", when=fault.subject in stated)
    return fault
