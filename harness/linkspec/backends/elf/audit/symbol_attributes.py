"""Whether a symbol table's entry describes a definition truly. Every kind of table shares this."""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum

from linkmodel.arch.shrinking import shrinking_of
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import PT, STB, STT, STV
from linkmodel.formats.elf.file import Symbol
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import is_made_by_linker
from linkmodel.link.script_plan import SYMBOL_RULES
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.result import Layout

IN_OBJECTS = (Kind.SECTION, Kind.COMMON, Kind.ABSOLUTE)
INVISIBLE = (STV.HIDDEN, STV.INTERNAL)

_ALSO_RIGHT_TYPES: dict[int, tuple[int, ...]] = {
    STT.COMMON: (STT.OBJECT,),
    STT.GNU_IFUNC: (STT.FUNC,),  # At a stub.
    STT.NOTYPE: (STT.OBJECT, STT.FUNC),  # Taken over from a reference or a losing definition.
}


def versioned(name: str, version: str | None, is_hidden: bool) -> str:
    return f"{name}{'@' if is_hidden else '@@'}{version}" if version else name


def word_for(names: type[IntEnum], value: int) -> str:
    return next((member.name for member in names if member == value), str(value))


def is_linkers_name(plan: Plan, name: str) -> bool:
    """A table may list the linker's own `_end`, whatever else goes by that name."""
    is_scripts = name in plan.script.symbols.final
    return (
        is_made_by_linker(name, plan.command, (), is_dynamic=True, arch=plan.arch)
        and not is_scripts
    )


def is_other_visibility(found: int, wanted: int) -> bool:
    return found != wanted and not (found in INVISIBLE and wanted in INVISIBLE)


def symbol_value(image: Image, layout: Layout, target: ResolvedSymbol) -> int | None:
    """What st_value should be: a thread-local symbol counts from the start of the template."""
    address, tls = layout.address_of(target), image.segment(PT.TLS)
    if address is None or target.definition.type != STT.TLS:
        return address
    return address - tls.vaddr if tls else None


def symbol_size(plan: Plan, layout: Layout, target: ResolvedSymbol) -> int | None:
    """What st_size should be: less whatever the linker deleted within the definition."""
    definition = target.definition
    section = definition.section
    if section is None or not section.relocations or not shrinking_of(plan.arch):
        return definition.size
    if (moved := layout.moved.get(section)) is None:
        return definition.size if section in layout.sections or not section.is_code else None
    return moved(definition.value + definition.size) - moved(definition.value)


def compare_attributes(
    arch: Arch,
    target: ResolvedSymbol,
    symbol: Symbol | DynamicSymbol,
    value: int | None,
    size: int | None,
) -> Iterator[tuple[str, str]]:
    """If they differ: in which attributes, and a phrase that can follow the symbol's name.

    The value and the size are those that it should have, where they are known."""
    value = None if value is None else value % 256**arch.word_size
    if differences := dict(_differences(target, symbol, value, size)):
        yield " ".join(differences), "; ".join(differences.values())


def _other_bindings(target: ResolvedSymbol, bind: int) -> tuple[int, ...]:
    """A linker may know nothing of GNU_UNIQUE, or take it over from a losing definition."""
    if bind == STB.GNU_UNIQUE:
        return (STB.GLOBAL,)
    return tuple(loser.bind for loser in target.losers if loser.bind == STB.GNU_UNIQUE)


def _differences(
    target: ResolvedSymbol, symbol: Symbol | DynamicSymbol, value: int | None, size: int | None
) -> Iterator[tuple[str, str]]:
    definition = target.definition
    if target.rule in ("resolution.defsym", *SYMBOL_RULES):  # An expression has only a value.
        definition = replace(definition, type=symbol.type, bind=symbol.bind)
        size = None
    if symbol.type != definition.type and not (
        symbol.type in _ALSO_RIGHT_TYPES.get(definition.type, ())
        or (definition.kind is Kind.COMMON and symbol.type == STT.COMMON)
    ):
        yield "type", f"has type {word_for(STT, symbol.type)}, not {word_for(STT, definition.type)}"
    if symbol.bind not in (STB.LOCAL, definition.bind, *_other_bindings(target, definition.bind)):
        found, wanted = word_for(STB, symbol.bind), word_for(STB, definition.bind)
        yield "binding", f"has binding {found}, not {wanted}"
    if definition.type == STT.GNU_IFUNC and symbol.type == STT.FUNC:
        return
    if value is not None and symbol.value != value:
        yield "value", f"has value {symbol.value:#x}, but its definition is at {value:#x}"
    # A COMMON variable may grow to the size that a library gives the same name.
    may_grow = definition.kind is Kind.COMMON or not definition.size
    if size is not None and (symbol.size < size or (symbol.size > size and not may_grow)):
        yield "size", f"has size {symbol.size}, not {size}"
