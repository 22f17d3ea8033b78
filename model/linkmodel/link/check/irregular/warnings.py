"""Warnings that an option asks for, and that `--fatal-warnings` makes errors.

Some linkers accept such an option and never warn, so only a refusal is judged by these.
"""

from collections.abc import Iterator

from linkmodel.formats.elf.abi import STB
from linkmodel.link.check.irregular.results import Irregularities, violation
from linkmodel.link.check.requests import unprotected_objects
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind


def check_fatal_warnings(plan: Plan) -> Irregularities:
    if plan.command.fatal_warnings and not _is_on(plan, "w", "no-warnings"):
        yield from (violation(f"{why}, under --fatal-warnings") for why in _warnings(plan))


def _is_on(plan: Plan, *names: str) -> bool:
    """The last of these options and their opposites counts."""
    family = (*names, *(f"no-{name}" for name in names))
    last = [given.name for given in plan.command.given if given.name in family][-1:]
    return bool(last) and last[0] in names


def _warnings(plan: Plan) -> Iterator[str]:
    command, is_final = plan.command, plan.command.output is not Output.RELOCATABLE
    for target in plan.symbols.values() if _is_on(plan, "warn-common") else ():
        rivals = [each for each in (target.definition, *target.losers) if each.is_in_output]
        strong = [each for each in rivals if each.bind != STB.WEAK]
        if len(strong) > 1 and any(each.kind is Kind.COMMON for each in strong):
            yield f"COMMON {target.name} meets another definition, and --warn-common was given"
    is_library = command.output is Output.SHARED
    if plan.text_relocations and is_library and _is_on(plan, "warn-textrel", "warn-shared-textrel"):
        yield "the loader would patch a read-only section, and --warn-textrel was given"
    if command.orphan_handling == "warn" and plan.script.source.is_complete:
        for orphan in (each for each in plan.script.orphans if each.size and each in plan.live):
            yield f"the script does not place {orphan}, and --orphan-handling=warn was given"
    yield from (message for message, _ in unprotected_objects(plan, "warning"))
    if command.warn_unresolved and command.is_program and not command.allow_undefined:
        for name in _strongly_used(plan):
            yield f"{name} is undefined, and --warn-unresolved-symbols was given"
    if is_final and command.entry and not command.entry[0].isdigit():
        entry = plan.symbols.get(command.entry)
        if entry is None or entry.definition.kind is Kind.UNDEFINED:
            yield f"nothing defines the entry symbol {command.entry}"


def _strongly_used(plan: Plan) -> Iterator[str]:
    for section, file in plan.live.items():
        for site in section.relocations if section.is_loaded else ():
            target = plan.targets[file][site.symbol]
            is_missing = target.definition.kind is Kind.UNDEFINED and not target.weak_reference
            if site.symbol and is_missing and target.name not in plan.command.allowed_undefined:
                yield target.name
