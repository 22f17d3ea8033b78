"""Connects each relocation to the resolved symbol that it refers to.

A relocation names its symbol by an index into its own object's symbol table. For a local symbol
that entry is the definition. For a global one, the definition is whichever won the name.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import overload

import numpy as np

from linkmodel.arch.table import Arch, RelocationType
from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.formats.elf.tables import Numbers
from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.link.columns import (
    NONE,
    InputColumns,
    TargetColumns,
    of_types,
    target_columns,
)
from linkmodel.link.errors import LinkError, bad_input
from linkmodel.link.inputs.objects import defined_key, global_symbols, referenced_key
from linkmodel.link.options.command import Command
from linkmodel.link.resolve.precedence import definition_of
from linkmodel.link.symbols import ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect


def link_symbol_tables(
    command: Command,
    inputs: InputColumns,
    symbols: Mapping[str, ResolvedSymbol],
    dialect: Dialect,
    shortcuts: Mapping[str, str],
) -> TargetColumns:
    """What each symbol of each object resolves to. A key of `shortcuts` resolves as its value."""

    def key_of(symbol: Symbol) -> str:
        if symbol.shndx:
            key = defined_key(symbol.name)
            is_diverted = key in command.wrap and dialect("wrap-own-references") == "wrapped"
            if is_diverted and "__wrap_" + key in symbols:
                key = "__wrap_" + key
        else:
            key = referenced_key(symbol.name, command.wrap)
        return key if key in symbols else key.partition("@")[0]  # `f@V` may be `f@@V`.

    position = {key: number for number, key in enumerate(symbols)}
    position |= {key: position[other] for key, other in shortcuts.items()}
    positions = [
        position[key_of(symbol) if command.wrap or "@" in symbol.name else symbol.name]
        for file in inputs.objects
        for symbol in global_symbols(file)
    ]
    return target_columns(inputs, tuple(symbols.values()), positions)


class Targets(Sequence[ResolvedSymbol]):
    """What one object's symbols resolve to, by index. Local ones are made on first use."""

    def __init__(self, file: ElfFile, names: Sequence[ResolvedSymbol], positions: Numbers) -> None:
        self._file, self._names, self._positions = file, names, positions
        self._known: list[ResolvedSymbol | None] = [None] * len(file.symbols)

    def __len__(self) -> int:
        return len(self._known)

    def __iter__(self) -> Iterator[ResolvedSymbol]:
        return (target or self._find(index) for index, target in enumerate(self._known))

    @overload
    def __getitem__(self, index: int) -> ResolvedSymbol: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[ResolvedSymbol, ...]: ...
    def __getitem__(self, index: int | slice) -> ResolvedSymbol | tuple[ResolvedSymbol, ...]:
        if isinstance(index, slice):
            return tuple(self)[index]
        return self._known[index] or self._find(index)

    def _find(self, index: int) -> ResolvedSymbol:
        file, position = self._file, self._positions.item(index)
        if position == NONE:
            name, own = file.symbol_name(index), definition_of(file, file.symbols[index])
            target = ResolvedSymbol(name, own, "resolution.local-stays-local", is_local=True)
        else:
            target = self._names[position]
        self._known[index] = target
        return target


def targets_by_object(inputs: InputColumns, columns: TargetColumns) -> dict[ElfFile, Targets]:
    starts = inputs.first_symbol.tolist()
    return {
        file: Targets(file, columns.names, columns.name[start : start + len(file.symbols)])
        for file, start in zip(inputs.objects, starts, strict=False)
    }


def check_sites(
    arch: Arch, inputs: InputColumns, among: Container[Section], is_final: bool = True
) -> dict[Section, LinkError]:
    """Returns an error for each of these sections in which a relocation lies out of bounds.

    A bulk test finds the relocations that may be out of bounds, of an unknown type or with a
    forbidden addend. Only their sections are then checked one relocation at a time."""
    sections, sites = inputs.sections, inputs.sites
    needed = of_types(arch, _room_needed, sites.type)
    stored = np.where(sections.type == SHT.NOBITS.value, 0, sections.size)
    stored[sections.flags & SHF.COMPRESSED.value != 0] = 2**62  # Its real size is not known yet.
    room = (stored + 1)[sites.section]
    room -= sites.offset
    is_doubtful = (needed == 0) | (needed > room) | (sites.offset < 0)
    for kind in arch.without_addend:
        is_doubtful |= (sites.type == kind) & (sites.addend != 0)
    damaged = {}
    for section in dict.fromkeys(inputs.listed(sites.section[is_doubtful])):
        if section in among and not _has_room_for_sites(arch, section):
            message = f"{section}: a relocation lies outside the section"
            if not is_final:  # Under -r a linker may copy the relocation without checking it.
                raise UnsupportedFormat(message)
            damaged[section] = bad_input(message)
    return damaged


def _room_needed(row: RelocationType) -> int:
    """The field's size plus one, since zero stands for an unknown type."""
    return row.size + 1


def _has_room_for_sites(arch: Arch, section: Section) -> bool:
    """Raises UnsupportedFormat for a relocation that the model does not know."""
    for relocation in section.relocations:
        row = arch.relocations.get(relocation.type)
        if row is None:
            raise UnsupportedFormat(f"{section} uses {arch.relocation_name(relocation.type)}")
        if relocation.addend and relocation.type in arch.without_addend:
            raise UnsupportedFormat(f"{section} uses {row.name} with an addend")
        if relocation.offset + row.size > len(section.data) and not section.is_compressed:
            return False
    return True
