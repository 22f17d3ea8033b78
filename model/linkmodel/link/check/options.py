"""Refusals that come from the options, or from an oddity of an object, and not from a use."""

import fnmatch
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter

from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.formats.elf.compressed import ELFCOMPRESS_ZSTD, method_of
from linkmodel.formats.elf.file import COMMON_INDICES
from linkmodel.formats.elf.properties import FEATURES
from linkmodel.link.check import stack
from linkmodel.link.check.abi_flags import check_abi_flags
from linkmodel.link.errors import (
    ErrorKind,
    LinkError,
    LinkFailed,
    PermittedError,
    Unknown,
    UnknownKind,
    bad_input,
    not_found,
)
from linkmodel.link.inputs.objects import defined_key, global_symbols, versioned_symbols
from linkmodel.link.options.command import Command, Output
from linkmodel.link.plan import Plan
from linkmodel.link.properties import first_without
from linkmodel.link.symbols import Kind

# These move sections within the rules of a script.
_REORDERING = (
    *("symbol-ordering-file", "shuffle-sections", "call-graph-ordering-file"),
    *("bp-compression-sort", "bp-startup-sort", "randomize-section-padding", "sort-section"),
)
_REPORTED = {
    "cet-report": ("IBT", "SHSTK"),
    "lam-report": ("LAM_U48", "LAM_U57"),
    "lam-u48-report": ("LAM_U48",),
    "lam-u57-report": ("LAM_U57",),
    "bti-report": ("BTI",),
    "gcs-report": ("GCS",),
    "zicfilp-unlabeled-report": ("CFI_LP_UNLABELED",),
    "zicfilp-func-sig-report": ("CFI_LP_FUNC_SIG",),
    "zicfiss-report": ("CFI_SS",),
}


def may_go_on(command: Command, failure: LinkFailed) -> bool:
    """Whether an option lets a linker write an output though the inputs cannot be gathered."""
    is_missing = any(error.kind is ErrorKind.NOT_FOUND for error in failure.errors)
    return (command.ignores_errors or command.ignores_mismatch) and not is_missing


def is_waived(plan: Plan, error: LinkError) -> bool:
    """Whether a sound linker may carry out the link despite the error."""
    command, target = plan.command, plan.symbols.get(error.symbol or "")
    if command.ignores_errors or error.section in plan.doubtful:
        return True
    if error.kind is ErrorKind.NEEDS_PIC:  # A program may take an undefined name for zero.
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
    yield from _check_requests(plan)
    for given in command.given if plan.script.source.has_sections else ():
        if given.name in _REORDERING:
            yield _open_effect(f"{given.typed} together with SECTIONS")
    if command.protections:
        yield from _check_reports(plan)
    if command.ignores_mismatch and any(check_abi_flags(plan)):
        yield _open_effect("--no-warn-mismatch, with inputs that do not match")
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


def _open_effect(message: str) -> Unknown:
    return Unknown(UnknownKind.OPTION, message, is_confined=False)


def _oddities(command: Command) -> Iterator[str]:
    """Each of these makes some linker refuse the command."""
    yield from command.oddities
    output, name = command.directory / command.output_path, os.path.basename(command.output_path)
    namesakes = (given.name for given in command.inputs if given.name.endswith(name))
    if os.path.normpath(output) in (os.path.normpath(command.directory / n) for n in namesakes):
        yield f"{command.output_path} is both an input and the output"
    is_rooted = command.sysroot and any(re.match("=[^/]", path) for path in command.library_paths)
    if is_rooted:
        yield "a folder of -L starts with = but not with =/, so GNU ld looks elsewhere"
    if command.output is Output.RELOCATABLE and command.gc_sections:
        yield "--gc-sections is given together with -r"


def _check_requests(plan: Plan) -> Iterator[LinkError | Unknown]:
    command = plan.command
    if not command.requests:
        return
    for name in command.lists_of_names:
        if command.find(name) is None:
            yield not_found(f"cannot find {name}")
    for name in ("filter", "auxiliary"):
        if command.requested(name) and command.output is not Output.SHARED:
            yield bad_input(f"--{name} is only for a shared library")
    has_debug = (section.name.startswith(".debug_") for section in plan.live)
    if (command.requested("gdb-index") or command.requested("debug-names")) and any(has_debug):
        yield bad_input("a linker may be unable to read the DWARF that it is to index").permitted()
    for pattern in (value.partition("=")[0] for value in command.requested("compress-sections")):
        names = [".symtab", ".strtab", ".shstrtab", *(s.name for s in plan.live if s.is_loaded)]
        if matched := fnmatch.filter(names, pattern):
            yield _open_effect(f"--compress-sections, which matches {matched[0]}")
    if command.requested("error-execstack") and (command.executable_stack or _may_need_stack(plan)):
        yield bad_input("the stack may be executable, despite --error-execstack").permitted()
    if command.requested("error-rwx-segments") and _may_have_writable_code(plan):
        yield bad_input("code may be writable, despite --error-rwx-segments").permitted()
    if command.requested("z:dead-reloc-in-nonalloc"):
        yield bad_input("a field may be too short for -z dead-reloc-in-nonalloc").permitted()
    if command.requested("retain-symbols-file") and command.strip != "none":
        yield _open_effect("--retain-symbols-file, which may or may not undo -s and -S")


def _may_need_stack(plan: Plan) -> bool:
    return any(stack.asks(file) or not stack.is_marked(file) for file in plan.objects)


def _may_have_writable_code(plan: Plan) -> bool:
    """An output section has the flags of all its inputs, and a script may join any."""
    if plan.script.source.has_sections or plan.command.section_starts:
        return True
    code = {s.name.split(".")[:2][-1] for s in plan.live if s.is_code}
    return any(s.flags & SHF.WRITE and s.name.split(".")[:2][-1] in code for s in plan.live)


def _check_reports(plan: Plan) -> Iterator[LinkError]:
    """`-z cet-report=error` and its kin. GNU ld does not report a protection that is forced."""
    features = FEATURES.get(plan.arch.machine)
    if features is None:
        return
    forced = plan.properties.asked.get(features.type, 0)
    for keyword, level in dict(plan.command.protections).items():
        for name in _REPORTED.get(keyword, ()) if level == "error" else ():
            bit = features.bit(name)
            if bit and (file := first_without(plan.arch, plan.objects, features.type, bit)):
                message = f"{file.name} lacks {name}, and -z {keyword}=error was given"
                error = LinkError(ErrorKind.BAD_INPUT, "structure.properties", message)
                yield error.permitted() if forced & bit else error


def check_oddities(plan: Plan) -> Iterator[LinkError]:
    """Each of these is valid, and some linker refuses it."""
    symbols, rule = plan.inputs.symbols, "link.input-is-valid"
    has_tls_common = not COMMON_INDICES.isdisjoint(
        symbols.shndx[symbols.type == STT.TLS.value].tolist()
    )
    for file in plan.objects:
        with_versions = versioned_symbols(file)
        versioned = {defined_key(s.name) for _, s in with_versions if "@@" in s.name}
        for symbol in global_symbols(file) if versioned or has_tls_common else ():
            if symbol.is_common and symbol.type == STT.TLS:
                message = f"{file.name} has a thread-local COMMON, {symbol.name}"
                yield PermittedError(ErrorKind.BAD_INPUT, rule, message, symbol.name)
            if symbol.shndx and symbol.name in versioned:
                message = f"{file.name} defines {symbol.name} both with and without a version"
                yield PermittedError(
                    ErrorKind.DUPLICATE, "resolution.no-duplicates", message, symbol.name
                )
        for index, symbol in with_versions:
            target = plan.targets[file][index]
            is_unmet = target.definition.kind is Kind.UNDEFINED and target.weak_reference
            if is_unmet and plan.command.output is not Output.RELOCATABLE:
                message = f"{file.name} refers weakly to {symbol.name}, which no library has"
                yield PermittedError(ErrorKind.UNDEFINED, "version.import", message, target.name)
        for section in file.sections:
            if section.name.startswith(".zdebug"):
                message = f"{section} is compressed in the old way"
                yield PermittedError(ErrorKind.BAD_INPUT, rule, message)
    is_compressed = plan.inputs.sections.flags & SHF.COMPRESSED.value != 0
    for section in plan.inputs.listed(is_compressed.nonzero()[0]):
        if method_of(plan.arch.elf, section.data) == ELFCOMPRESS_ZSTD:
            yield PermittedError(ErrorKind.BAD_INPUT, rule, f"{section} is compressed with zstd")
            break
