"""Undefined symbols. One is an error only if a relocation in a live section refers to it."""

from collections.abc import Iterator
from functools import cache

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import STB, STV
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.objects import referenced_key
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import is_made_by_linker, is_made_by_only_some
from linkmodel.link.resolve.uses import Use, Uses
from linkmodel.link.symbols import Kind, ResolvedSymbol


def is_missing(command: Command, target: ResolvedSymbol) -> bool:
    """Whether the symbol is undefined, and may not stay so.

    The rules are resolution.no-undefined, library.may-leave-undefined and
    visibility.hidden-is-defined-here."""
    if target.definition.kind is not Kind.UNDEFINED or target.weak_reference:
        return False
    if target.version:  # Rule version.import: only a library can supply a version.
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
        what = "hidden symbol" if is_hidden else "symbol"
        message = f"undefined {what} {target.name}, used by {files}"
        rule = "visibility.hidden-is-defined-here" if is_hidden else "resolution.no-undefined"
        needs_value = any(use.is_at_run_time and use.row.operand is not Operand.NONE for use in own)
        is_certain = needs_value and not target.weak_reference
        is_certain &= not is_made_by_only_some(target.name, command)
        error = LinkError(ErrorKind.UNDEFINED, rule, message, target.name)
        yield error if is_certain else error.permitted()


def check_library_references(plan: Plan) -> Iterator[LinkError]:
    """Undefined symbols of the needed libraries, which would keep the program from loading."""
    rule = "library.undefined-in-library"
    allowed = plan.command.allow_shlib_undefined
    if allowed is not False and not plan.command.is_program:
        return
    sections = cache(lambda: {section.name for section in plan.inputs.all_sections})
    weakly_wanted = {
        s.name for library in plan.libraries for s in library.undefined if s.bind == STB.WEAK
    }
    weakly_wanted.update(plan.command.undefined)
    on_command_line = {library.needed_name for library in plan.libraries}
    loaded = {name for lib in plan.needed for name in (lib.needed_name, *lib.image.needed)}
    listed = {name for library in plan.libraries for name in library.image.needed}
    for library in plan.libraries:
        for reference in (
            reference for reference in library.undefined if reference.bind != STB.WEAK
        ):
            key = f"{reference.name}@{reference.version}" if reference.version else reference.name
            providers = [other for other in plan.libraries if key in other.exports]
            target = plan.symbols.get(reference.name)
            is_defined = target is not None and target.definition.is_in_output
            section = target.definition.section if target else None
            is_kept = is_defined and (section is None or section in plan.live)
            if allowed and not is_defined:
                continue
            if referenced_key(reference.name, plan.command.wrap) != reference.name:
                message = f"some linkers let --wrap divert {reference.name}, used by {library.name}"
                yield PermittedError(ErrorKind.UNDEFINED, rule, message, reference.name)
                continue
            if any(provider.needed_name in loaded for provider in providers):
                continue
            if target and is_defined and not target.is_local:
                continue
            message = f"undefined symbol {reference.name}, used by {library.name}"
            if target and is_defined:
                message += f": {target.definition.file} defines it, but it is not exported"
            choice = "library-needs-hidden" if is_defined else "library-undefined"
            error = LinkError(ErrorKind.UNDEFINED, rule, message, reference.name)
            if is_made_by_linker(
                reference.name, plan.command, plan.arch, sections(), is_dynamic=True
            ):
                # Some linkers define and export such a symbol when a library needs it.
                yield error.permitted()
            elif providers or reference.version or not on_command_line >= listed:
                # It may be defined in a dependency, which only some linkers read.
                yield error.permitted()
            elif (
                allowed is False
                and _is_loaded_through_another(plan, library)
                and not (target or reference.name in weakly_wanted)
            ):
                yield error
            elif allowed or library not in plan.needed:
                # Some linkers still report a hidden symbol, or check a library before dropping it.
                yield error.permitted()
            elif allowed is None and not is_kept and (target or reference.name in weakly_wanted):
                # Some linkers judge by another file's symbol, which may be weak or collected.
                yield error.permitted()
            elif allowed is False or plan.dialect(choice) == "refused":
                yield error


def _is_loaded_through_another(plan: Plan, library: Library) -> bool:
    """Whether a program loads the library as a dependency of one that it needs."""
    name = library.needed_name
    is_only = sum(other.needed_name == name for other in plan.libraries) == 1
    is_listed = any(name in other.image.needed for other in plan.needed)
    return plan.command.is_program and is_only and is_listed
