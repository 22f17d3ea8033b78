"""A link's sections, symbols and relocations as columns: an array for each field, over all objects.

A large link has too many relocations for a Python loop, so NumPy works on all of them at once. The
sections of all objects are numbered consecutively, and so are the symbols, and the relocations,
which are called *sites* here. Those numbers index the columns. Three idioms cover most uses:

    symbols.value[sites.symbol]   for each relocation, the value of its symbol
    sections.size > 0             for each section, a flag
    flags.nonzero()[0]            the numbers of the items whose flag is set

Every column holds signed 64-bit numbers, whose arithmetic wraps as that of addresses does.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate, chain, count, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linkmodel.arch.table import Arch, RelocationType
from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.eh_frame import EH_FRAME
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.elf.records import encode_name, names_at
from linkmodel.formats.elf.tables import Flags, Numbers, Table, Tables, numbers_at
from linkmodel.link.symbols import ResolvedSymbol

NONE = -1
"""Stands for "none" in a column of section numbers or of positions of global names."""

_EMPTY = np.zeros(0, np.int64)
_NAME, _DEFINITION = attrgetter("name"), attrgetter("definition")


class SectionColumns(NamedTuple):
    file: Numbers
    type: Numbers
    flags: Numbers
    size: Numbers
    align: Numbers
    first_site: Numbers
    """Section n has the sites from [n] up to [n + 1], so there is one more entry at the end."""


class SymbolColumns(NamedTuple):
    """The symbols as each object lists them, before resolution."""

    section: Numbers
    shndx: Numbers
    """Use it only to recognise SHN_UNDEF, SHN_ABS and SHN_COMMON."""
    value: Numbers
    size: Numbers
    bind: Numbers
    type: Numbers
    visibility: Numbers
    cpu_flags: Numbers
    """The rest of st_other."""


class SiteColumns(NamedTuple):
    """The relocations, in order of section, and for each section in its file's order."""

    section: Numbers
    offset: Numbers
    type: Numbers
    symbol: Numbers
    addend: Numbers


class InputColumns:
    def __init__(self, objects: Sequence[ElfFile]) -> None:
        self.objects = objects
        self.first_section = _starts(len(file.sections) for file in objects)
        self.first_symbol = _starts(len(file.symbols) for file in objects)
        """The number of each object's first symbol, and then the total. Likewise for sections."""

    @cached_property
    def all_sections(self) -> tuple[Section, ...]:
        return tuple(chain.from_iterable(file.sections for file in self.objects))

    @cached_property
    def number_of(self) -> dict[Section, int]:
        return dict(zip(self.all_sections, count()))

    def among(self, sections: Iterable[Section]) -> Flags:
        """For each section, whether it is one of these."""
        flags = np.zeros(len(self.all_sections), bool)
        flags[list(map(self.number_of.__getitem__, sections))] = True
        return flags

    def listed(self, numbers: Numbers) -> list[Section]:
        """Returns the sections that have these numbers."""
        return list(map(self.all_sections.__getitem__, numbers.tolist()))

    @cached_property
    def is_loaded(self) -> Flags:
        return (self.sections.flags & SHF.ALLOC.value).astype(bool)

    @cached_property
    def is_eh_frame(self) -> Flags:
        return np.fromiter(map(EH_FRAME.__eq__, map(_NAME, self.all_sections)), bool)

    @cached_property
    def is_mergeable(self) -> Flags:
        flags: Flags = self.sections.flags & SHF.MERGE.value != 0
        marked = flags.nonzero()[0]
        flags[marked] = list(map(is_mergeable, self.listed(marked)))
        return flags

    def sites_of(self, sections: Numbers) -> Numbers:
        """The numbers of these sections' sites."""
        first_site = self.sections.first_site
        return spans(first_site[sections], first_site[sections + 1])

    def names(self, symbols: Numbers) -> list[str]:
        """Returns the names of these symbols, whose numbers must be ascending."""
        found: list[str] = []
        edges = symbols.searchsorted(self.first_symbol).tolist()
        for number, (first, stop) in enumerate(pairwise(edges)):
            if first < stop:
                tables, own = self.objects[number].tables, symbols[first:stop]
                offsets = tables.symbols["name"][own - self.first_symbol[number]]
                found += names_at(tables.symbol_names, offsets.tolist())
        return found

    def named_like(self, names: Iterable[str]) -> Flags:
        """For each symbol, whether its name starts with the same two bytes as one of these."""
        is_wanted = np.zeros(1 << 16, bool)
        is_wanted[[int.from_bytes(encode_name(name)[:2], "little") for name in names]] = True
        return is_wanted[self._initials]

    def name_table(self) -> tuple[bytes, Numbers]:
        """Returns the string tables joined and padded with zeros, and each name's offset."""
        tables = [file.tables for file in self.objects] or [Tables()]
        strings = [each.symbol_names for each in tables]
        starts, file = _starts(len(each) + 1 for each in strings), owners(self.first_symbol)
        (offsets,) = _columns([each.symbols for each in tables], "name")
        offsets = np.minimum(starts[file] + offsets, starts[file + 1] - 1)
        return b"\0".join((*strings, bytes(8))), offsets

    @cached_property
    def _initials(self) -> Numbers:
        initials = numbers_at(*self.name_table(), 2)
        return np.where(initials & 0xFF, initials, 0)  # An empty name has no second byte.

    @cached_property
    def sections(self) -> SectionColumns:
        tables = [file.tables.sections for file in self.objects] or [Tables().sections]
        counts = [np.zeros(1, np.int64), *(file.tables.relocation_counts for file in self.objects)]
        kind, flags, size, align = _columns(tables, "type", "flags", "size", "addralign")
        align[align == 0] = 1
        files = owners(self.first_section)
        return SectionColumns(files, kind, flags, size, align, np.concatenate(counts).cumsum())

    @cached_property
    def symbols(self) -> SymbolColumns:
        tables = [file.tables.symbols for file in self.objects] or [Tables().symbols]
        shndx, value, size, info, other = _columns(
            tables, "shndx", "value", "size", "info", "other"
        )
        own = np.concatenate([_EMPTY, *(file.tables.symbol_sections for file in self.objects)])
        section = np.where(own, self.first_section[owners(self.first_symbol)] + own, NONE)
        kinds = info >> 4, info & 15, other & 3, other & ~3
        return SymbolColumns(section, shndx, value, size, *kinds)

    @cached_property
    def sites(self) -> SiteColumns:
        tables = [file.tables.relocations for file in self.objects] or [Tables().relocations]
        offset, kind, symbol, addend = _columns(tables, "offset", "type", "symbol", "addend")
        section = owners(self.sections.first_site)
        symbol += self.first_symbol[: len(tables)].repeat(list(map(len, tables)))
        return SiteColumns(section, offset, kind, symbol, addend)


class TargetColumns(NamedTuple):
    """For each symbol, what it resolves to. A local symbol resolves to itself."""

    names: tuple[ResolvedSymbol, ...]
    """The global names, in the order of the plan's `symbols`."""
    name: Numbers
    """Its position in `names`, or NONE for a local symbol."""
    section: Numbers
    """The section of the winning definition, or NONE if that is not in an object's section."""
    value: Numbers
    type: Numbers
    visibility: Numbers
    """The definition's own visibility, and not the strictest."""


def target_columns(
    inputs: InputColumns, names: tuple[ResolvedSymbol, ...], positions: list[int]
) -> TargetColumns:
    """`positions` has the position in `names` of each symbol that is not local."""
    symbols, number_of = inputs.symbols, inputs.number_of
    rows = [
        (
            number,
            number_of[each.section] if each.section else NONE,
            (each.value + 2**63) % 2**64 - 2**63,
            each.type,
            each.visibility,
        )
        for number, each in enumerate(map(_DEFINITION, names))
    ]
    # Start from each symbol's own fields, and overwrite the global ones with those of the winner.
    own = symbols.section, symbols.section, symbols.value, symbols.type, symbols.visibility
    columns = np.array(own)
    columns[0] = NONE
    winners = numbers(chain.from_iterable(rows)).reshape(-1, len(columns))
    columns[:, symbols.bind.nonzero()[0]] = winners.take(positions, axis=0).T  # STB_LOCAL is zero.
    return TargetColumns(names, *columns)


def of_types(
    arch: Arch, trait: Callable[[RelocationType], int], types: Numbers
) -> NDArray[np.int8]:
    """For each relocation type, the small number that `trait` gives for its row, or else zero.

    The results are cached for each `trait`, so pass a named function and not a new lambda."""
    return _trait_table(arch, trait).take(types, mode="clip")


@cache
def _trait_table(arch: Arch, trait: Callable[[RelocationType], int]) -> NDArray[np.int8]:
    table = np.zeros(max(arch.relocations) + 2, np.int8)
    table[list(arch.relocations)] = list(map(trait, arch.relocations.values()))
    return table


def numbers(values: Iterable[int]) -> Numbers:
    return np.fromiter(values, np.int64)


def owners(starts: Numbers) -> Numbers:
    """Given where groups start, returns each item's group: [0, 2, 3] gives [0, 0, 1]."""
    return np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])


def spans(starts: Numbers, stops: Numbers) -> Numbers:
    """Concatenates ranges: the starts [1, 7] and the stops [3, 8] give [1, 2, 7]."""
    counts = stops - starts
    shifts: Numbers = (stops - counts.cumsum()).repeat(counts)
    return shifts + np.arange(len(shifts))


def _starts(counts: Iterable[int]) -> Numbers:
    return numbers(accumulate(counts, initial=0))


def _columns(tables: list[Table], *fields: str) -> list[Numbers]:
    return [
        np.concatenate([table[field] for table in tables], dtype=np.int64, casting="unsafe")
        for field in fields
    ]
