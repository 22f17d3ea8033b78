"""Warnings that an option asks for, and that `--fatal-warnings` turns into errors.

This is rule link.fatal-warnings. It covers only the warnings that every linker with the option
gives. A linker may have others, so any refusal under `--fatal-warnings` is at least permitted.
"""

from collections.abc import Iterator
from dataclasses import replace

from linkmodel.formats.elf.abi import STB
from linkmodel.link.check.requests import unprotected_objects
from linkmodel.link.check.undefined import check_undefined
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.uses import distinct_uses
from linkmodel.link.symbols import Kind


def check_fatal_warnings(plan: Plan) -> Iterator[LinkError]:
    """`-w` silences every warning, and mold gives none of these under `-r`."""
    if plan.command.has("w", "no-warnings") or plan.command.output is Output.RELOCATABLE:
        return
    for kind, message, symbol in _warnings(plan):
        yield LinkError(kind, "link.fatal-warnings", f"{message}, under --fatal-warnings", symbol)


def _warnings(plan: Plan) -> Iterator[tuple[ErrorKind, str, str | None]]:
    command = plan.command
    if command.warn_common:
        for name in _combined_commons(plan):
            message = f"COMMON {name} has another definition, and --warn-common was given"
            yield ErrorKind.DUPLICATE, message, name
    if command.warn_unresolved:
        for error in check_undefined(replace(command, warn_unresolved=False), distinct_uses(plan)):
            if error.rule == "resolution.no-undefined" and not isinstance(error, PermittedError):
                message = f"{error.message}, and --warn-unresolved-symbols was given"
                yield error.kind, message, error.symbol
    if command.orphan_handling == "warn":
        from linkmodel.link.script.precheck import unplaced_sections

        for why in unplaced_sections(plan):
            yield ErrorKind.ASSERTION, f"{why}, and --orphan-handling=warn was given", None
    for message, is_forced in unprotected_objects(plan, "warning"):
        if not is_forced:
            yield ErrorKind.BAD_INPUT, message, None


def _combined_commons(plan: Plan) -> Iterator[str]:
    """The names that are COMMON in one object, and COMMON or strongly defined in another."""
    real_files = {file.name for file in plan.objects if not file.is_ir}
    for target in plan.symbols.values():
        kinds = [
            each.kind
            for each in (target.definition, *target.losers)
            if each.file in real_files and each.bind != STB.WEAK
            if each.kind is Kind.COMMON or each.section in plan.live
        ]
        if len(kinds) > 1 and Kind.COMMON in kinds:
            yield target.name
