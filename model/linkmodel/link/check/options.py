"""Errors that come from the options or from an unusual object, and not from a relocation."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter

from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.formats.elf.compressed import ELFCOMPRESS_ZSTD, method_of
from linkmodel.formats.elf.file import COMMON_INDICES, ElfFile
from linkmodel.link.check.abi_flags import check_abi_flags
from linkmodel.link.errors import (
    ErrorKind,
    LinkError,
    LinkFailed,
    PermittedError,
    Unknown,
    Unsupported,
    bad_input,
    open_effect,
)
from linkmodel.link.inputs.objects import defined_key, global_symbols, versioned_symbols
from linkmodel.link.options.command import Command, Output
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind


def may_go_on(command: Command, failure: LinkFailed) -> bool:
    """Whether an option lets a linker write an output though the inputs cannot be gathered."""
    is_missing = any(error.kind is ErrorKind.NOT_FOUND for error in failure.errors)
    return (command.ignores_errors or command.ignores_mismatch) and not is_missing


def is_waived(plan: Plan, error: LinkError) -> bool:
    """Whether a correct linker may carry out the link despite this error, which is then only
    permitted."""
    command, target = plan.command, plan.symbols.get(error.symbol or "")
    if error.section in plan.doubtful:
        return True
    if command.ignores_errors:
        return error.kind is not ErrorKind.NOT_FOUND
    if error.kind is ErrorKind.NEEDS_PIC:  # In a program, an undefined symbol may be zero.
        return bool(command.is_program and target and target.definition.kind is Kind.UNDEFINED)
    if error.kind is ErrorKind.DUPLICATE and target:  # GNU ld lets the first one win.
        files = {os.path.normpath(given.name) for given in command.inputs if given.only_symbols}
        return any(each.file in files for each in (target.definition, *target.losers))
    if error.rule == "visibility.hidden-is-defined-here":
        is_asked = command.warn_unresolved or command.has("unresolved-symbols")
        return is_asked and command.lets_stay_undefined(error.symbol or "")
    if error.rule == "library.undefined-in-library":
        if error.symbol in command.allowed_undefined:
            return True
        # Some linkers never look at a library's references, whatever --unresolved-symbols says.
        is_implied = command.has("unresolved-symbols")
        return is_implied and plan.dialect("library-undefined") == "accepted"
    return False


def check_options(plan: Plan) -> Iterator[LinkError | Unknown]:
    command = plan.command
    yield from (bad_input(oddity).permitted() for oddity in _oddities(command))
    if command.requests or command.protections:
        from linkmodel.link.check.requests import check_reports, check_requests

        yield from (*check_requests(plan), *check_reports(plan))
    if command.fatal_warnings:
        from linkmodel.link.check.warnings import check_fatal_warnings

        yield from check_fatal_warnings(plan)
    forms = [given for given in command.given if given.name in ("z:rel", "z:rela")]
    if forms and (forms[-1].name == "z:rela") != plan.arch.relocation_format.has_addends:
        yield open_effect(f"{forms[-1].typed}, which is not the form that {plan.arch.name} uses")
    if command.chroot and any(given.is_library for given in command.inputs):
        yield open_effect("--chroot with -l, as linkers differ on where they search")
    if command.output_format not in (None, "elf", plan.arch.output_format):
        raise Unsupported(f"--oformat={command.output_format} for objects of another format")
    if command.ignores_mismatch and any(check_abi_flags(plan)):
        yield open_effect("--no-warn-mismatch, with inputs that do not match")
    for name in command.require_defined:
        if name not in plan.symbols or plan.symbols[name].definition.kind is Kind.UNDEFINED:
            message = f"undefined symbol {name}, which --require-defined names"
            yield LinkError(ErrorKind.UNDEFINED, "resolution.no-undefined", message, name)
    if plan.libraries and ("-static",) in command.options:
        message = f"{plan.libraries[0].name} is given after -static, which -Bdynamic may not undo"
        yield PermittedError(ErrorKind.BAD_INPUT, "link.static-takes-no-library", message)
    for (low, start), (high, end) in pairwise(sorted(command.section_starts, key=itemgetter(1))):
        inputs = (s for s in plan.live if f"{s.name}.".startswith(f"{low}."))
        if low != high and start + sum(s.size + s.align - 1 for s in inputs) > end:
            message = f"{low} at {start:#x} may run into {high} at {end:#x}"
            yield PermittedError(ErrorKind.OVERFLOW, "layout.no-overlap", message)
    if plan.entry is None and command.is_program and not (command.entry or "_")[0].isdigit():
        name = command.entry or "_start"
        message = f"no entry symbol {name}"
        yield PermittedError(ErrorKind.UNDEFINED, "structure.entry", message, name)


def _oddities(command: Command) -> Iterator[str]:
    """The inconsistencies in the command, each of which makes some linker refuse it."""
    yield from command.oddities
    output, name = command.directory / command.output_path, os.path.basename(command.output_path)
    namesakes = (given.name for given in command.inputs if given.name.endswith(name))
    if os.path.normpath(output) in (os.path.normpath(command.directory / n) for n in namesakes):
        yield f"{command.output_path} is both an input and the output"
    is_rooted = command.sysroot and any(re.match("=[^/]", path) for path in command.library_paths)
    if is_rooted:
        yield "a folder of -L starts with = but not with =/, so GNU ld looks elsewhere"
    paths = [*command.library_paths, *(each.name for each in command.inputs if each.is_script)]
    paths += [*command.version_scripts, *command.dynamic_lists]
    if command.chroot and any(path.startswith("/") for path in paths):
        yield "lld searches outside the folder of --chroot"
    if any(given.brings_needed for given in command.inputs):
        yield "gold takes --copy-dt-needed-entries only where it makes no difference"
    if command.is_flat:
        yield "GNU ld cannot write --oformat=binary for every CPU and relocation"
    if command.output is Output.RELOCATABLE and command.gc_sections:
        yield "--gc-sections is given together with -r"


def check_oddities(plan: Plan) -> Iterator[LinkError]:
    """Unusual but valid symbols and sections, each of which some linker refuses."""
    symbols = plan.inputs.symbols
    has_tls_common = not COMMON_INDICES.isdisjoint(
        symbols.shndx[symbols.type == STT.TLS.value].tolist()
    )
    for file in plan.objects:
        with_versions = versioned_symbols(file)
        versioned = {defined_key(s.name) for _, s in with_versions if "@@" in s.name}
        if versioned or has_tls_common:
            yield from _check_definitions(file, versioned)
        for index, symbol in with_versions:
            target = plan.targets[file][index]
            is_unmet = target.definition.kind is Kind.UNDEFINED and target.weak_reference
            if is_unmet and plan.command.output is not Output.RELOCATABLE:
                message = f"{file.name} refers weakly to {symbol.name}, which no library has"
                yield PermittedError(ErrorKind.UNDEFINED, "version.import", message, target.name)
        for section in file.sections:
            if section.name.startswith(".zdebug"):
                yield bad_input(f"{section} is compressed in the old .zdebug form").permitted()
    is_compressed = plan.inputs.sections.flags & SHF.COMPRESSED.value != 0
    for section in plan.inputs.listed(is_compressed.nonzero()[0]):
        if method_of(plan.arch.elf, section.data) == ELFCOMPRESS_ZSTD:
            yield bad_input(f"{section} is compressed with zstd").permitted()
            break


def _check_definitions(file: ElfFile, versioned: set[str]) -> Iterator[LinkError]:
    """`versioned` has the names that the object defines with a default version."""
    for symbol in global_symbols(file):
        name = symbol.name
        if symbol.is_common and symbol.type == STT.TLS:
            message = f"{file.name} has a thread-local COMMON, {name}"
            yield PermittedError(ErrorKind.BAD_INPUT, "link.input-is-valid", message, name)
        if symbol.shndx and name in versioned:
            message = f"{file.name} defines {name} both with and without a version"
            yield PermittedError(ErrorKind.DUPLICATE, "resolution.no-duplicates", message, name)
