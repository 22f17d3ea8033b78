"""Writes symbol tables, and chooses what goes in `.symtab` (rule table.symbols).

Nothing at run time reads `.symtab`. It is for debuggers and people, and `-s` leaves it out.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from linkmodel.arch.immediate import signed
from linkmodel.formats.elf.abi import SHN, SHT, STB, STT
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.tables import SYMBOL, Numbers, Table, joined, symbol_bytes, unsigned
from linkmodel.formats.elf.write import StringTable
from linkmodel.link.columns import numbers
from linkmodel.link.emit.columns import Places
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.references import TLS_START
from linkmodel.link.emit.state import Link, OutputSymbol
from linkmodel.link.symbols import Kind, ResolvedSymbol

_BY_PLACE = SHN.XINDEX.value
"""A temporary section index, which is replaced once the sections are numbered."""


class OutputSymbols(NamedTuple):
    """Many symbols, as columns."""

    names: list[str]
    entries: Table
    """The names' offsets, the values and most of the section indices are filled in later."""
    places: Places

    @classmethod
    def of(cls, link: Link, symbols: Sequence[OutputSymbol]) -> "OutputSymbols":
        def entry(symbol: OutputSymbol) -> tuple[int, ...]:
            info, other = symbol.bind << 4 | symbol.type, symbol.cpu_flags | symbol.visibility
            section = _BY_PLACE if symbol.special_section is None else symbol.special_section
            return 0, info, other, section, 0, unsigned(symbol.size)

        places = link.anchors.column([symbol.place for symbol in symbols])
        return cls([s.name for s in symbols], np.array(list(map(entry, symbols)), SYMBOL), places)

    @classmethod
    def joined(cls, *parts: "OutputSymbols") -> "OutputSymbols":
        names = list(chain.from_iterable(part.names for part in parts))
        entries = joined((part.entries for part in parts), SYMBOL)
        return cls(names, entries, Places.joined(*(part.places for part in parts)))


def add_symbol_table(link: Link) -> None:
    command = link.plan.command
    if command.strip == "all":
        return
    listed, kept = link.input_symbols, local_symbols(link).tolist()
    kept = [] if command.requested("discard-all") else kept
    kept = [n for n in kept if listed[n].name[:2] != ".L"]  # The assembler's own labels.
    named = [symbol for _, symbol in named_symbols(link)]
    for path in command.requested("retain-symbols-file")[-1:]:
        retained = set(command.names_listed_in(path))
        kept = [n for n in kept if listed[n].name in retained]
        named = [s for s in named if s.name in retained or s.special_section == SHN.UNDEF]
    if not command.requested("discard-all"):
        named[:0] = (
            OutputSymbol(name, STB.LOCAL, STT.NOTYPE, place=at) for at, name in link.mapping_symbols
        )
    own, rest = describe_locals(link, numbers(kept)), OutputSymbols.of(link, named)
    add_symtab(link, OutputSymbols.joined(own, rest))


def named_symbols(link: Link) -> list[tuple[ResolvedSymbol | None, OutputSymbol]]:
    """Returns the entries for the global names. Those that were made local come first."""
    named = [
        (resolved, describe(link, resolved, name))
        for name, resolved in link.plan.symbols.items()
        if not link.is_dropped(resolved)
    ]
    hidden = [each for each in named if each[1].bind == STB.LOCAL]
    # A nameless file symbol says that the locals after it do not belong to the last file.
    no_file = [(None, OutputSymbol("", STB.LOCAL, STT.FILE))] if hidden else []
    return [*no_file, *hidden, *(each for each in named if each[1].bind != STB.LOCAL)]


def local_symbols(link: Link) -> Numbers:
    """Returns the objects' local symbols, without null, section and dropped ones."""
    inputs, symbols = link.plan.inputs, link.plan.inputs.symbols
    is_kept = (symbols.bind == STB.LOCAL.value) & (symbols.type != STT.SECTION.value)
    is_kept &= ~link.placed.is_dropped[symbols.section]
    is_kept[inputs.first_symbol[inputs.first_symbol < len(is_kept)]] = False
    kept: Numbers = is_kept.nonzero()[0]
    return kept


def describe_locals(link: Link, chosen: Numbers) -> OutputSymbols:
    """Returns the entries for these local symbols. Only their places and sizes can change."""
    entries = link.symbol_entries.take(chosen)
    entries["shndx"] = _BY_PLACE
    if link.cpu.padding_type is not None:
        is_scattered = link.placed.is_scattered[link.targets.section[chosen]]
        shrunk = (is_scattered & (entries["size"] != 0)).nonzero()[0]
        targets = map(link.targets.__getitem__, chosen[shrunk].tolist())
        entries["size"][shrunk] = [unsigned(link.size_of(target)) for target in targets]
    names = [link.input_symbols[number].name for number in chosen.tolist()]
    return OutputSymbols(names, entries, link.definitions_of(chosen))


def describe(link: Link, resolved: ResolvedSymbol, name: str) -> OutputSymbol:
    """Returns the entry for a global name that is defined or imported (rule export.attributes)."""
    definition = resolved.definition
    symbol = OutputSymbol(
        name,
        STB.LOCAL if resolved.is_local else definition.bind,  # Rule visibility.hidden-not-exported.
        STT.OBJECT if definition.type == STT.COMMON else definition.type,
        resolved.visibility,
        link.address_of(resolved),
        link.size_of(resolved),
        version=resolved.version,
        hidden_version=resolved.hidden_version,
        cpu_flags=link.cpu_flags.get(resolved.name, 0),
    )
    is_imported = definition.kind in (Kind.SHARED, Kind.UNDEFINED)
    if symbol.type == STT.GNU_IFUNC and (is_imported or resolved in link.allocated):
        symbol = symbol._replace(type=STT.FUNC, size=0)  # The loader must not call a resolver.
    is_copy = resolved in link.allocated and symbol.place.anchor is not link.tables.get(".plt")
    if not is_imported or is_copy:
        return symbol
    bind = STB.WEAK if resolved.weak_reference else STB.GLOBAL  # Rule import.weak-stays-weak.
    return symbol._replace(bind=bind, size=0, special_section=SHN.UNDEF)


def add_symtab(link: Link, symbols: OutputSymbols) -> OutputSection:
    names = StringTable()
    table = link.table(".symtab", SHT.SYMTAB, 0, link.plan.arch.elf.sym.size)
    write_symbols(link, table, names, symbols)
    table.link = link.table(".strtab", SHT.STRTAB, 0)
    table.link.append(names.data)
    if len(link.sections) > SHN.LORESERVE:
        _add_large_indices(link, table, symbols)
    return table


def _add_large_indices(link: Link, table: OutputSection, symbols: OutputSymbols) -> None:
    """A symbol has 16 bits for its section's index. Larger indices go in `.symtab_shndx`."""

    def contents() -> bytes:
        index = link.anchors.section_indices(symbols.places.anchor)
        is_large = (symbols.entries["shndx"] == _BY_PLACE) & (index >= SHN.LORESERVE.value)
        return np.where(is_large, index, 0).astype("<u4").tobytes()

    words = link.table(".symtab_shndx", SHT.SYMTAB_SHNDX, 0, WORD.size)
    words.link = table
    words.reserve(WORD.size, WORD.size)
    link.append_later(words, WORD.size * len(symbols.names), 1, contents)


def write_symbols(
    link: Link, table: OutputSection, names: StringTable, symbols: OutputSymbols
) -> None:
    """Appends the null symbol and these symbols to the table. The local ones must come first."""
    elf, tls_start = link.plan.arch.elf, link.linker_symbol(TLS_START)
    entries = symbols.entries.copy()
    entries["name"] = names.add_all(symbols.names)
    bind, type = entries["info"] >> 4, entries["info"] & 15

    def contents() -> bytes:
        is_placed = entries["shndx"] == _BY_PLACE
        index = link.anchors.section_indices(symbols.places.anchor)
        index[index >= SHN.LORESERVE.value] = SHN.XINDEX
        index[index == 0] = SHN.ABS
        entries["shndx"][is_placed] = index[is_placed]
        values = link.anchors.values(symbols.places)
        # A thread-local variable has no one address, only an offset in each block.
        values[is_placed & (type == STT.TLS.value)] -= signed(tls_start.value, 64)
        entries["value"] = values
        return symbol_bytes(elf, entries)

    table.reserve(elf.sym.size, link.plan.arch.word_size)
    table.info = 1 + int(np.count_nonzero(bind == STB.LOCAL.value))
    link.append_later(table, elf.sym.size * len(entries), 1, contents)
    is_gnu = (bind == STB.GNU_UNIQUE.value) | (type == STT.GNU_IFUNC.value)
    link.uses_gnu_symbols |= bool(is_gnu.any())
