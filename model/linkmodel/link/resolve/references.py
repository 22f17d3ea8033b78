"""From a relocation to the symbol that it denotes."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from operator import attrgetter

from linkmodel.arch.table import Arch, Operand
from linkmodel.formats.elf.abi import SHN, STB
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.inputs.objects import defined_key, referenced_key
from linkmodel.link.options.command import Command
from linkmodel.link.resolve.precedence import definition_of
from linkmodel.link.symbols import ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect

_OFFSET, _TYPE = attrgetter("offset"), attrgetter("type")


def link_symbol_tables(
    command: Command,
    objects: Sequence[ElfFile],
    symbols: Mapping[str, ResolvedSymbol],
    dialect: Dialect,
) -> dict[ElfFile, tuple[ResolvedSymbol, ...]]:
    """For each object, what each of its symbols resolves to."""

    def target(file: ElfFile, index: int) -> ResolvedSymbol:
        symbol = file.symbols[index]
        if symbol.bind == STB.LOCAL:
            own = definition_of(file, symbol)
            name = file.symbol_name(index)
            return ResolvedSymbol(name, own, "resolution.local-stays-local", is_local=True)
        if symbol.shndx == SHN.UNDEF:
            key = referenced_key(symbol.name, command.wrap)
        else:
            key = defined_key(symbol.name)
            is_diverted = key in command.wrap and dialect("wrap-own-references") == "wrapped"
            if is_diverted and "__wrap_" + key in symbols:
                key = "__wrap_" + key
        return symbols.get(key) or symbols[key.partition("@")[0]]  # `f@V` may be `f@@V`.

    return {file: tuple(target(file, n) for n in range(len(file.symbols))) for file in objects}


def check_relocation_entries(arch: Arch, section: Section) -> None:
    relocations = section.relocations
    types = set(map(_TYPE, relocations))
    if types <= arch.relocations.keys() and types.isdisjoint(arch.without_addend):
        last = max(map(_OFFSET, relocations), default=0)
        if all(last + arch.relocations[kind].size <= len(section.data) for kind in types):
            return  # Nearly always, and without a step for each.
    for relocation in relocations:
        row = arch.relocations.get(relocation.type)
        if row is None:
            raise UnsupportedFormat(f"{section} uses {arch.relocation_name(relocation.type)}")
        if relocation.addend and relocation.type in arch.without_addend:
            raise UnsupportedFormat(f"{section} uses {row.name} with an addend")
        if relocation.offset + row.size > len(section.data) and not section.is_compressed:
            raise FormatError(f"{section}: a relocation lies outside the section")


def references(arch: Arch, file: ElfFile, section: Section) -> Sequence[Relocation]:
    """A section's relocations, less the call to `__tls_get_addr` that ends a TLS sequence.

    That call is part of the relocation before it, and goes away when the sequence is relaxed.
    """
    relocations, starts = section.relocations, _sequence_starts(arch)
    if starts.isdisjoint(map(_TYPE, relocations)):
        return relocations
    rest = (
        relocation
        for before, relocation in pairwise(relocations)
        if not (before.type in starts and file.symbols[relocation.symbol].name == arch.tls_get_addr)
    )
    return (relocations[0], *rest)


@cache
def _sequence_starts(arch: Arch) -> frozenset[int]:
    operands = (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS)
    return frozenset(number for number, row in arch.relocations.items() if row.operand in operands)
