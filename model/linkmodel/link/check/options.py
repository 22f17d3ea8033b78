"""Refusals that come from the options, or from an oddity of an object, and not from a use."""

from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter

from linkmodel.formats.elf.abi import SHN, STT
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError
from linkmodel.link.inputs.objects import defined_key, global_symbols
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind


def check_options(plan: Plan) -> Iterator[LinkError]:
    command = plan.command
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
    for file in plan.objects:
        versioned = {defined_key(s.name) for s in file.symbols if "@@" in s.name}
        for symbol in (s for s in global_symbols(file) if s.shndx != SHN.UNDEF):
            if symbol.is_common and symbol.type == STT.TLS:
                message = f"{file.name} has a thread-local COMMON, {symbol.name}"
                rule = "link.input-is-valid"
                yield PermittedError(ErrorKind.BAD_INPUT, rule, message, symbol.name)
            if symbol.name in versioned:
                message = f"{file.name} defines {symbol.name} both with and without a version"
                rule = "resolution.no-duplicates"
                yield PermittedError(ErrorKind.DUPLICATE, rule, message, symbol.name)
        for symbol, target in zip(file.symbols, plan.targets[file], strict=True):
            is_unmet = target.definition.kind is Kind.UNDEFINED and target.weak_reference
            if is_unmet and "@" in symbol.name and plan.command.output is not Output.RELOCATABLE:
                message = f"{file.name} refers weakly to {symbol.name}, which no library has"
                yield PermittedError(ErrorKind.UNDEFINED, "version.import", message, target.name)
        for section in file.sections:
            if section.name.startswith(".zdebug"):
                message = f"{section} is compressed in the old way"
                yield PermittedError(ErrorKind.BAD_INPUT, "link.input-is-valid", message)
