"""Links that sound linkers carry out in different ways, and that no dialect choice covers.

The model names each as unsupported, so that no linker is blamed for reading it the other way.
"""

from collections.abc import Collection

from linkmodel.arch.table import Operand
from linkmodel.formats.elf import Section
from linkmodel.link.command import Output
from linkmodel.link.errors import Unsupported
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkmodel.link.uses import Use


def refuse_ambiguous(plan: Plan, uses: Collection[Use]) -> None:
    command = plan.command
    for target in dict.fromkeys(use.target for use in uses if use.row.operand is Operand.SIZE):
        own = target.definition
        if own.kind is Kind.COMMON and any(other.size > own.size for other in target.losers):
            # Some linkers make room for the library's code too, which will use this variable.
            raise Unsupported(f"the size of COMMON {target.name}, which another file has larger")
    for target in dict.fromkeys(use.target for use in uses):
        definition, name = target.definition, target.name
        if target.preemptible and definition.is_in_output:
            # Whether a use goes through the loader depends on whether the name is exported.
            if not target.exported:
                raise Unsupported(f"a use of {name}, whose own version would make it local")
            if command.symbolic == "all" and command.dynamic_lists:
                raise Unsupported(f"a use of {name}, which is both in a dynamic list and symbolic")
        is_library_bound = definition.anchor == "__bss_start" and command.output is Output.SHARED
        if is_library_bound and not any(section.name == ".bss" for section in plan.live):
            raise Unsupported("__bss_start in a library that has no .bss")
    if plan.script.replaces_default and command.entry is None and not _enters_at_text(plan):
        raise Unsupported("a script that has no ENTRY, and does not put _start first in .text")


def _enters_at_text(plan: Plan) -> bool:
    """Without its built-in script GNU ld starts at `.text`, and other linkers at `_start`."""
    if plan.entry is None:
        return True
    text = next((rule for rule in plan.script.homes.values() if rule.name == ".text"), None)
    members = plan.script.members(text) if text else (s for s in plan.live if s.is_code)
    first = next((m for m in members if isinstance(m, Section) and m.size), None)
    return first is plan.entry.definition.section and plan.entry.definition.value == 0
