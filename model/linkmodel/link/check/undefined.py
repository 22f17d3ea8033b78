"""Undefined names. One counts only if a live section uses it: a symbol table entry is no use."""

from collections.abc import Iterator
from functools import cache

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import STB, STV
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError
from linkmodel.link.inputs.objects import referenced_key
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import is_made_by_linker, is_made_by_only_some
from linkmodel.link.resolve.uses import Use, Uses
from linkmodel.link.symbols import Kind, ResolvedSymbol


def is_missing(command: Command, target: ResolvedSymbol) -> bool:
    """resolution.no-undefined, library.may-leave-undefined, visibility.hidden-is-defined-here"""
    if target.definition.kind is not Kind.UNDEFINED or target.weak_reference:
        return False
    if target.version:  # version.import: it takes a library to say whose version that is.
        return True
    return target.visibility != STV.DEFAULT or not command.lets_stay_undefined(target.name)


def _may_be_missing(command: Command, target: ResolvedSymbol) -> bool:
    if target.definition.kind is Kind.LINKER:
        return not target.weak_reference and is_made_by_only_some(target.name, command)
    is_demanded = target.name in command.undefined  # To GNU ld and lld, -u is a strong reference.
    return is_missing(command, target.but(weak_reference=False) if is_demanded else target)


def check_undefined(command: Command, uses: Uses) -> Iterator[LinkError]:
    users: dict[ResolvedSymbol, list[Use]] = {}
    for use in uses.where(lambda use: _may_be_missing(command, use.target)):
        users.setdefault(use.target, []).append(use)
    for target, own in users.items():
        files = ", ".join(dict.fromkeys(use.section.file for use in own))
        is_hidden = target.visibility != STV.DEFAULT
        message = f"undefined {'hidden ' * is_hidden}symbol {target.name}, used by {files}"
        rule = "visibility.hidden-is-defined-here" if is_hidden else "resolution.no-undefined"
        needs_value = any(use.is_at_run_time and use.row.operand is not Operand.NONE for use in own)
        is_certain = needs_value and not target.weak_reference
        is_certain &= not is_made_by_only_some(target.name, command)
        error = LinkError(ErrorKind.UNDEFINED, rule, message, target.name)
        yield error if is_certain else error.permitted()


def check_library_references(plan: Plan) -> Iterator[LinkError]:
    """A program's link is the last chance to notice that one of its libraries will not load."""
    rule = "library.undefined-in-library"
    allowed = plan.command.allow_shlib_undefined
    if allowed is not False and not plan.command.is_program:
        return
    sections = cache(lambda: {section.name for section in plan.inputs.all_sections})
    wished = {s.name for library in plan.libraries for s in library.undefined if s.bind == STB.WEAK}
    wished.update(plan.command.undefined)
    on_command_line = {library.needed_name for library in plan.libraries}
    loaded = {name for lib in plan.needed for name in (lib.needed_name, *lib.image.needed)}
    listed = {name for library in plan.libraries for name in library.image.needed}
    for library in plan.libraries:
        for want in (want for want in library.undefined if want.bind != STB.WEAK):
            key = f"{want.name}@{want.version}" if want.version else want.name
            servers = [other for other in plan.libraries if key in other.exports]
            target = plan.symbols.get(want.name)
            is_defined = target is not None and target.definition.is_in_output
            section = target.definition.section if target else None
            is_kept = is_defined and (section is None or section in plan.live)
            if allowed and not is_defined:
                continue
            if referenced_key(want.name, plan.command.wrap) != want.name:
                message = f"some linkers let --wrap divert {want.name}, used by {library.name}"
                yield PermittedError(ErrorKind.UNDEFINED, rule, message, want.name)
                continue
            if any(server.needed_name in loaded for server in servers):
                continue
            if target and is_defined and not target.is_local:
                continue
            message = f"undefined symbol {want.name}, used by {library.name}"
            if target and is_defined:
                message += f": {target.definition.file} defines it, but it is not exported"
            choice = "library-needs-hidden" if is_defined else "library-undefined"
            error = LinkError(ErrorKind.UNDEFINED, rule, message, want.name)
            if is_made_by_linker(want.name, plan.command, plan.arch, sections(), is_dynamic=True):
                # Some linkers make such a name for a library's sake, and export it.
                yield error.permitted()
            elif servers or want.version or not on_command_line >= listed:
                # The answer lies in a library that some linkers read and others do not.
                yield error.permitted()
            elif allowed or library not in plan.needed:
                # Some linkers object to a hidden name even so, or look before they drop a library.
                yield error.permitted()
            elif allowed is None and not is_kept and (target or want.name in wished):
                # Some linkers go by another file's symbol, which may be weak or collected.
                yield error.permitted()
            elif allowed is False or plan.dialect(choice) == "refused":
                yield error
