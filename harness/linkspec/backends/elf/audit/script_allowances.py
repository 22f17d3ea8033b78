"""What a script, or `-N`, has asked for is not the linker's fault.

A script may start at address zero, put code and data on one page, or leave no room for the headers.
To a bare-metal image none of that matters. Any other program may not run, which is worth an
exemption's note.
"""

from collections.abc import Iterable

from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Owned, Reason

# By rule and kind: what only matters where there are pages and a loader.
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
# With PHDRS the headers are held against the script instead.
_OF_HEADERS = (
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
        elif not _is_beside_the_point(plan, fault):
            yield _spare(plan, fault)


def _is_beside_the_point(plan: Plan, fault: Fault) -> bool:
    if plan.script.source.segments and {fault.rule, f"{fault.rule}:{fault.kind}"} & {*_OF_HEADERS}:
        return True
    frames = plan.script.tables.get(".eh_frame")
    if (fault.rule, fault.kind) == ("unwind.search-table", "start") and frames:
        return frames.output.name != ".eh_frame"  # The table points to the whole output section.
    is_of_loading = (fault.rule, fault.kind) in _OF_LOADING or fault.rule == "structure.relro"
    return is_of_loading and (plan.is_bare_metal or not plan.command.is_paged)


def _spare(plan: Plan, fault: Fault) -> Fault:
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
