"""Names that no input defines: the linker's own, and those of `--defsym`."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache

from linkmodel.arch import ARCHES
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import STB, STV
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed, Unknown, ambiguous
from linkmodel.link.inputs.library import Library
from linkmodel.link.options.command import Command, Output
from linkmodel.link.options.defsym import parse_defsym
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol

_ARRAY_BOUNDS = [f"__{a}_array_{b}" for a in ("preinit", "init", "fini") for b in ("start", "end")]
_ALWAYS = frozenset(
    (
        *("_GLOBAL_OFFSET_TABLE_", "_TLS_MODULE_BASE_", "__ehdr_start", "__executable_start"),
        *("etext", "_etext", "__etext", "edata", "_edata", "__bss_start", "end", "_end"),
        *_ARRAY_BOUNDS,
    )
)
_BY_ONLY_SOME = frozenset(
    (
        *("__etext", "__dso_handle", "__GNU_EH_FRAME_HDR", "__tdata_start"),
        *(name for arch in ARCHES.values() for name in arch.gnu_names),
    )
)
_RESERVED = ("_end", "_edata", "__bss_start")
_BOUND = re.compile(r"__(?:start|stop)_([A-Za-z_0-9]+)")


@cache
def ifunc_bounds(arch: Arch) -> tuple[str, str]:
    """Where a static program's start-up code finds its IRELATIVE relocations."""
    table = arch.relocation_format.prefix.removeprefix(".")
    return f"__{table}_iplt_start", f"__{table}_iplt_end"


def bounded_section(name: str) -> str | None:
    """`x`, for `__start_x` and `__stop_x`. Only a name that C can spell gets bounds."""
    bound = _BOUND.fullmatch(name)
    return bound[1] if bound else None


def is_made_by_linker(
    name: str, command: Command, arch: Arch, section_names: Collection[str], is_dynamic: bool
) -> bool:
    """resolution.linker-made"""
    if command.output is Output.RELOCATABLE:
        return False
    return (
        name in _ALWAYS
        or (name == "_DYNAMIC" and is_dynamic)
        or (name == arch.global_pointer and command.is_program)
        # A static PIE applies these with the rest, and must not find them here too.
        or (name in ifunc_bounds(arch) and command.output is Output.PROGRAM)
        or bounded_section(name) in section_names
        or bool(arch.unwind_index and name in arch.unwind_index.bounds)
    )


def needs_dso_handle(target: ResolvedSymbol, command: Command) -> bool:
    """It names the module to `__cxa_atexit`, so any address in the module will do. The start files
    define it. Without them lld and mold do, and other linkers refuse a hidden reference to it."""
    is_needed = target.visibility != STV.DEFAULT and not target.weak_reference
    return target.name == "__dso_handle" and is_needed and command.output is not Output.RELOCATABLE


def is_from_built_in_script(name: str) -> bool:
    """GNU ld makes the others whatever its script is."""
    is_own = name in ("_GLOBAL_OFFSET_TABLE_", "_DYNAMIC", "_TLS_MODULE_BASE_", "__ehdr_start")
    return not (is_own or bounded_section(name))


def is_made_by_only_some(name: str, command: Command) -> bool:
    """A link that needs such a name may be refused."""
    if command.output is Output.SHARED and name in ("__executable_start", *_ARRAY_BOUNDS):
        return True
    return name in _BY_ONLY_SOME


def taken_names(command: Command, symbols: Mapping[str, ResolvedSymbol]) -> Iterator[Unknown]:
    """If an object defines one of these, some linkers keep it, some replace it and some refuse."""
    if command.output is Output.RELOCATABLE:
        return
    # Any program that --just-symbols names has them. They matter only if they are used or exported.
    may_be_idle = command.is_program and not command.export_dynamic
    for target in filter(None, map(symbols.get, _RESERVED)):
        is_idle = may_be_idle and command.has("R", "just-symbols") and not target.referrers
        if target.definition.is_in_output and not (is_idle and target.is_constant):
            file, name = target.definition.file, target.name
            yield ambiguous(f"{file}'s own definition of {name}", name)


def made_by_linker(target: ResolvedSymbol) -> ResolvedSymbol:
    rule = "layout.start-stop" if bounded_section(target.name) else "resolution.linker-made"
    return replace(target, definition=Definition(Kind.LINKER, "", anchor=target.name), rule=rule)


def with_defsym_references(
    command: Command, symbols: Mapping[str, ResolvedSymbol]
) -> dict[str, ResolvedSymbol]:
    """The linker makes its names only on demand, and `--defsym` may be all that uses one."""
    named = filter(None, (parse_defsym(text).symbol for text in command.defsym))
    undefined = Definition(Kind.UNDEFINED, "")
    return {**symbols, **{n: ResolvedSymbol(n, undefined, "") for n in named if n not in symbols}}


def assign(
    command: Command, symbols: dict[str, ResolvedSymbol], libraries: Collection[Library]
) -> dict[str, ResolvedSymbol]:
    """resolution.defsym: an assignment replaces whatever else defines its name."""
    symbols = dict(symbols)
    assignments = [parse_defsym(text) for text in command.defsym]
    for at, (name, symbol, number) in enumerate(assignments):
        base = Definition(Kind.ABSOLUTE, "")
        if symbol is not None:
            known = symbols.get(symbol)
            base = known.definition if known else Definition(Kind.UNDEFINED, "")
        if base.kind is Kind.UNDEFINED and any(symbol in each.exports for each in libraries):
            base = Definition(Kind.SHARED, "")
        is_early = any(later.name == symbol for later in assignments[at:])
        if is_early or base.kind in (Kind.COMMON, Kind.SHARED):
            base = Definition(Kind.LINKER, "", anchor=command.defsym[at])  # See check/ambiguous.
        if base.kind is Kind.UNDEFINED:
            message = f"undefined symbol {symbol}, used by --defsym {name}"
            raise LinkFailed(LinkError(ErrorKind.UNDEFINED, "resolution.defsym", message, symbol))
        value = (base.value + number) % 2**64
        definition = replace(base, bind=STB.GLOBAL, value=value, size=0, version=None)
        old = symbols.get(name) or ResolvedSymbol(name, definition, "")
        replaced = (old.definition,) if name in symbols and old.definition.file else ()
        symbols[name] = replace(
            old, definition=definition, rule="resolution.defsym", losers=(*replaced, *old.losers)
        )
    return symbols
