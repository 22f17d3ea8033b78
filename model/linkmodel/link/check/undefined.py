"""Undefined names. One counts only if a live section uses it: a symbol table entry is no use."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import STV
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError
from linkmodel.link.options.command import Command, Output
from linkmodel.link.resolve.linker_defined import is_made_by_only_some
from linkmodel.link.resolve.uses import Use
from linkmodel.link.symbols import Kind, ResolvedSymbol


def is_missing(command: Command, target: ResolvedSymbol) -> bool:
    """resolution.no-undefined, library.may-leave-undefined, visibility.hidden-is-defined-here"""
    if target.definition.kind is not Kind.UNDEFINED or target.weak_reference:
        return False
    if target.version:  # version.import: it takes a library to say whose version that is.
        return True
    allowed = command.allow_undefined
    may_wait = command.output is Output.SHARED if allowed is None else allowed
    return target.visibility != STV.DEFAULT or not may_wait


def _needs_value(use: Use) -> bool:
    return use.is_at_run_time and use.row.operand is not Operand.NONE


def check_undefined(command: Command, uses: Iterable[Use]) -> Iterator[LinkError]:
    users: dict[ResolvedSymbol, list[Use]] = {}
    for use in uses:
        target = use.target
        is_at_risk = target.definition.kind is Kind.LINKER and not target.weak_reference
        # To GNU ld and lld, -u is a strong reference.
        is_demanded = target.definition.kind is Kind.UNDEFINED and target.name in command.undefined
        strictest = replace(target, weak_reference=False) if is_demanded else target
        if is_missing(command, strictest) or (
            is_at_risk and is_made_by_only_some(target.name, command)
        ):
            users.setdefault(target, []).append(use)
    for target, own in users.items():
        files = ", ".join(dict.fromkeys(use.section.file for use in own))
        is_hidden = target.visibility != STV.DEFAULT
        message = f"undefined {'hidden ' * is_hidden}symbol {target.name}, used by {files}"
        rule = "visibility.hidden-is-defined-here" if is_hidden else "resolution.no-undefined"
        is_certain = any(map(_needs_value, own)) and not target.weak_reference
        is_certain &= not is_made_by_only_some(target.name, command)
        yield (LinkError if is_certain else PermittedError)(
            ErrorKind.UNDEFINED, rule, message, target.name
        )
