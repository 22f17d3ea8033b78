"""The symbols that no input defines: the linker's own, and those of `--defsym`.

Some addresses are known only to the linker, such as `_end`, the end of the program's data, and
`__start_x`, the start of section `x`. It defines such a symbol if an input uses it and no object
defines it.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache

from linkmodel.arch import ARCHES
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import STB, STV
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed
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
_BOUND = re.compile(r"__(?:start|stop)_([A-Za-z_0-9]+)")


@cache
def ifunc_bounds(arch: Arch) -> tuple[str, str]:
    """Where a static program's start-up code finds its IRELATIVE relocations."""
    table = arch.relocation_format.prefix.removeprefix(".")
    return f"__{table}_iplt_start", f"__{table}_iplt_end"


def bounded_section(name: str) -> str | None:
    """Returns `x` for `__start_x` or `__stop_x`. Only a name that C can spell has such symbols."""
    bound = _BOUND.fullmatch(name)
    return bound[1] if bound else None


def is_made_by_linker(
    name: str, command: Command, arch: Arch, section_names: Collection[str], is_dynamic: bool
) -> bool:
    """Whether the linker defines this name if no object does (rule resolution.linker-made)."""
    if command.output is Output.RELOCATABLE:
        return False
    return (
        name in _ALWAYS
        or (name == "_DYNAMIC" and is_dynamic)
        or (name == arch.global_pointer and command.is_program)
        # A static PIE applies its IRELATIVE relocations with the others, and must not apply them
        # twice.
        or (name in ifunc_bounds(arch) and command.output is Output.PROGRAM)
        or bounded_section(name) in section_names
        or bool(arch.unwind_index and name in arch.unwind_index.bounds)
    )


def needs_dso_handle(target: ResolvedSymbol, command: Command) -> bool:
    """Whether this is a reference to `__dso_handle` that the linker must satisfy.

    That symbol identifies the module to `__cxa_atexit`, so any address in the module will do. The
    start files define it. Without them lld and mold do, and other linkers refuse a hidden reference
    to it."""
    is_needed = target.visibility != STV.DEFAULT and not target.weak_reference
    return target.name == "__dso_handle" and is_needed and command.output is not Output.RELOCATABLE


def is_from_built_in_script(name: str) -> bool:
    """Whether GNU ld gets this symbol from its built-in script, and so lacks it under `-T`."""
    is_own = name in ("_GLOBAL_OFFSET_TABLE_", "_DYNAMIC", "_TLS_MODULE_BASE_", "__ehdr_start")
    return not (is_own or bounded_section(name))


def is_made_by_only_some(name: str, command: Command) -> bool:
    """Whether only some linkers define this symbol, so that a link that needs it may be refused."""
    if command.output is Output.SHARED and name in ("__executable_start", *_ARRAY_BOUNDS):
        return True
    return name in _BY_ONLY_SOME


def made_by_linker(target: ResolvedSymbol) -> ResolvedSymbol:
    rule = "layout.start-stop" if bounded_section(target.name) else "resolution.linker-made"
    return replace(target, definition=Definition(Kind.LINKER, "", anchor=target.name), rule=rule)


def with_defsym_references(
    command: Command, symbols: Mapping[str, ResolvedSymbol]
) -> dict[str, ResolvedSymbol]:
    """Adds the names that only `--defsym` uses, so that the linker defines them if it can."""
    named = filter(None, (parse_defsym(text).symbol for text in command.defsym))
    undefined = Definition(Kind.UNDEFINED, "")
    return {**symbols, **{n: ResolvedSymbol(n, undefined, "") for n in named if n not in symbols}}


def assign(
    command: Command, symbols: dict[str, ResolvedSymbol], libraries: Collection[Library]
) -> dict[str, ResolvedSymbol]:
    """Carries out `--defsym`, which replaces any other definition (rule resolution.defsym)."""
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
            # Linkers differ on the value of such a symbol: see check/ambiguous.py.
            base = Definition(Kind.LINKER, "", anchor=command.defsym[at])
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
