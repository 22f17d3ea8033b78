"""Refusals that come from the options, or from an oddity of an object, and not from a use."""

from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter

from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.formats.elf.compressed import ELFCOMPRESS_ZSTD, method_of
from linkmodel.formats.elf.file import COMMON_INDICES
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError, bad_input
from linkmodel.link.inputs.objects import defined_key, global_symbols, versioned_symbols
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind


def check_options(plan: Plan) -> Iterator[LinkError]:
    command = plan.command
    yield from (bad_input(oddity).permitted() for oddity in command.oddities)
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
