"""Maps each option that makes a request to its check.

The tables are grouped by what a check needs: the loaded image, the section headers, or the
recovered layout. If a request has no check, or its check cannot be made, the verdict is `partial`.
"""

from collections.abc import Callable

from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.image import Image
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.effects import (
    addresses,
    calls,
    debug,
    errata,
    gateways,
    headers,
    order,
)
from linkspec.backends.elf.audit.effects.request import Request
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.tally import Faults

OF_IMAGE: dict[str, Callable[[Request, Plan, Image], Faults]] = {
    "z:start-stop-visibility": headers.check_bounds_visibility,
    "z:nosectionheader": headers.check_no_section_headers,
    "z:rodynamic": headers.check_read_only_dynamic,
    "z:execstack-if-needed": headers.check_stack_if_needed,
    "z:wxneeded": headers.check_mark,
    "z:nobtcfi": headers.check_mark,
    "z:pac-plt": headers.check_authenticating_plt,
    "spare-program-headers": headers.check_spare_headers,
    "spare-dynamic-tags": headers.check_spare_tags,
    "execute-only": headers.check_execute_only,
    "error-execstack": headers.check_refused_stack,
    "error-rwx-segments": headers.check_refused_segments,
    "apply-dynamic-relocs": headers.check_stored_addends,
    "section-order": addresses.check_section_order,
    "physical-image-base": addresses.check_physical_base,
}
OF_SECTIONS: dict[str, Callable[[Request, Plan, ElfFile], Faults]] = {
    "gdb-index": debug.check_gdb_index,
    "debug-names": debug.check_debug_names,
    "discard-all": debug.check_no_locals,
    "retain-symbols-file": debug.check_retained,
    "z:common": debug.check_common_type,
    "section-align": debug.check_section_alignment,
    "separate-debug-file": debug.check_debug_link,
    "start-stop": addresses.check_all_bounds,
    "discard-section": order.check_dropped,
    "relocatable-merge-sections": order.check_merged_by_family,
}
OF_LAYOUT: dict[str, Callable[[Request, Recovery], Faults]] = {
    "symbol-ordering-file": order.check_listed_order,
    "shuffle-sections": order.check_shuffled,
    "keep-unique": order.check_unfolded,
    "unique": order.check_kept_apart,
    "in-implib": gateways.check_kept_gateways,
    "out-implib": gateways.check_import_library,
    "z:rewrite-endbr": calls.check_removed_pads,
    "z:call-nop": calls.check_call_padding,
    "no-relax-gp": calls.check_no_global_pointer,
    "fix-cortex-a53-843419": errata.check_843419,
    "fix-cortex-a53-835769": errata.check_835769,
    "fix-cortex-a8": errata.check_657417,
}
ELSEWHERE = {
    *("filter", "auxiliary", "audit", "depaudit", "z:nognustack"),  # With the headers.
    *("compress-sections", "z:dead-reloc-in-nonalloc"),  # With the unloaded sections.
    "split-stack-adjust-size",  # With the functions that it changes.
    "z:retpolineplt",  # With the PLT.
}
"""The requests that other parts of the audit check."""
_ORDER_UNDER_R = ("symbol-ordering-file", "shuffle-sections")
_NEED_SECTION_HEADERS = ("section-align", "separate-debug-file")
"""The other options of OF_SECTIONS are about tables that an output without sections lacks."""


def check_effects(recovery: Recovery) -> Faults:
    plan, image = recovery.plan, recovery.memory.image
    yield from calls.check_split_stacks(recovery)
    for request in _requests(plan):
        if check := OF_IMAGE.get(request.name):
            yield from check(request, plan, image)
        elif request.name in OF_LAYOUT:
            yield from OF_LAYOUT[request.name](request, recovery)
        elif request.name not in OF_SECTIONS:
            yield request.unchecked("there is no check of it")
        elif (output := Hints(image).file) and output.sections:
            yield from OF_SECTIONS[request.name](request, plan, output)
        elif request.name in _NEED_SECTION_HEADERS:
            yield request.unchecked("there are no section headers")


def check_partial_effects(plan: Plan, output: ElfFile) -> Faults:
    """Check the requests under `-r`, where those about segments or final code have no effect."""
    for request in _requests(plan):
        if check := OF_SECTIONS.get(request.name):
            yield from check(request, plan, output)
        elif request.name in _ORDER_UNDER_R or request.name not in OF_IMAGE | OF_LAYOUT:
            yield request.unchecked("the output is relocatable")


def _requests(plan: Plan) -> list[Request]:
    names = (name for name in dict(plan.command.requests) if name not in ELSEWHERE)
    return [Request(name, values) for name in names if (values := plan.command.requested(name))]
