"""Parses an ELF file into its linking view. Every table is bounds-checked before it is used.

The tables are arrays of fixed-size records, so each is unpacked in bulk.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, compress, groupby, repeat
from operator import add
from struct import unpack_from
from types import ModuleType
from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.abi import (
    CREL_TYPES,
    ET,
    GRP_COMDAT,
    RELOCATION_TYPES,
    SHF,
    SHN,
    SHT,
)
from linkmodel.formats.elf.compressed import inflate
from linkmodel.formats.elf.elf_class import RelocationEncoding, class_of
from linkmodel.formats.elf.file import ElfFile, Group, Section
from linkmodel.formats.elf.places import Places
from linkmodel.formats.elf.records import WORD, Header, SectionHeader, names_at
from linkmodel.formats.elf.symbols import symbols_of
from linkmodel.formats.elf.tables import (
    NO_RELOCATIONS,
    RELOCATION,
    SYMBOL,
    Numbers,
    Relocations,
    Table,
    Tables,
    joined,
    relocation_table,
    section_table,
    symbol_table,
)
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.part import FilePart

_NO_CONTENTS = {SHT.NULL.value: b"", SHT.NOBITS.value: b""}
_LORESERVE, _XINDEX = SHN.LORESERVE.value, SHN.XINDEX.value


class _Headers(NamedTuple):
    """The section header table, with a column for each field."""

    name: Sequence[int]
    type: Sequence[int]
    flags: Sequence[int]
    addr: Sequence[int]
    offset: Sequence[int]
    size: Sequence[int]
    link: Sequence[int]
    info: Sequence[int]
    addralign: Sequence[int]
    entsize: Sequence[int]

    def of_type(self, *types: int) -> Iterator[int]:
        return compress(range(len(self.type)), map(frozenset(types).__contains__, self.type))


def parse_elf(name: str, part: FilePart, header: Header, encoding: RelocationEncoding) -> ElfFile:
    if header.shoff == 0:
        return ElfFile(name, header, (), (), ())
    return _Reader(name, part, header, encoding).read()


@cache
def load_lief() -> ModuleType:
    """Imports LIEF with its logging off. That takes longer than most links, so it is done on
    demand."""
    import lief

    lief.logging.disable()
    lief.disable_leak_warning()  # It would report objects still alive at exit as leaks.
    return lief


@cache
def demangle(name: str) -> str:
    """A C++ name as its source spells it. Any other name is returned as it is."""
    if not name.startswith("_Z") or not name.isascii():
        return name
    symbol = load_lief().ELF.Symbol()
    symbol.name = name
    return str(symbol.demangled_name or name)


class _Reader:
    def __init__(
        self, name: str, part: FilePart, header: Header, encoding: RelocationEncoding
    ) -> None:
        self.name, self.header, self.encoding, self.elf = name, header, encoding, class_of(header)
        self.part, self.data = part, part.view()
        self.count, self.names_index = self._numbering()
        self.header_table = self.data[header.shoff : header.shoff + self.count * header.shentsize]
        self.headers = _Headers(*zip(*self.elf.shdr.iter_unpack(self.header_table), strict=True))
        self._check_headers()

    def read(self) -> ElfFile:
        h = self.headers
        listed, homes, strings = self._symbols()
        symbols = symbols_of(listed, homes, text := bytes(strings))
        entries, counts = self._relocations(len(symbols))
        relocations = [NO_RELOCATIONS] * self.count
        first = 0
        for number, count in counts.items():
            relocations[number] = Relocations(entries, first, count)
            first += count
        relocation_counts = np.zeros(self.count, np.int64)
        relocation_counts[list(counts)] = list(counts.values())

        names = names_at(self._contents(self.names_index), h.name)
        aligns = [align or 1 for align in h.addralign]
        columns = h.type, h.flags, h.addr, h.offset, h.size, aligns, h.entsize, h.link, h.info
        shrinks = self._may_shrink(entries, relocation_counts)
        identities = repeat(self.name), range(self.count), names
        contents = repeat(self.part), map(_NO_CONTENTS.get, h.type)
        sections = tuple(map(Section, *identities, *columns, *contents, relocations, shrinks))

        headers = section_table(self.elf, self.header_table)
        tables = Tables(headers, listed, entries, relocation_counts, homes, strings)
        file = ElfFile(self.name, self.header, sections, symbols, (), tables, b"@" in text)
        groups = tuple([self._group(file, number) for number in h.of_type(SHT.GROUP)])
        return replace(file, groups=groups) if groups else file

    def _numbering(self) -> tuple[int, int]:
        """The number of sections, and the index of the one that holds their names.

        The ELF header has 16 bits for each. A larger number is kept in the null section's
        header."""
        header, record, data = self.header, self.elf.shdr, self.data
        if header.shentsize == record.size and header.shoff + record.size <= len(data):
            null = SectionHeader._make(record.unpack_from(data, header.shoff))
            count = header.shnum or null.size
            names_index = null.link if header.shstrndx == SHN.XINDEX else header.shstrndx
            if count == 0:
                raise UnsupportedFormat(f"{self.name} does not say how many sections it has")
            if header.shoff + count * record.size <= len(data) and names_index < count:
                return count, names_index
        raise FormatError(f"{self.name} has a truncated or damaged section header table")

    def _contents(self, number: int) -> memoryview:
        h = self.headers
        size = 0 if h.type[number] in _NO_CONTENTS else h.size[number]
        return self.data[h.offset[number] : h.offset[number] + size]

    def _check_headers(self) -> None:
        h = self.headers
        is_beyond = map(len(self.data).__lt__, map(add, h.offset, h.size))
        for number in compress(range(self.count), is_beyond):
            if h.size[number] and h.type[number] not in _NO_CONTENTS:
                raise FormatError(f"{self.name}: section {number} runs past the end of the file")
        if odd := [align for align in set(h.addralign) if align & (align - 1)]:
            what = f"the alignment of section {min(map(h.addralign.index, odd))}"
            raise FormatError(f"{self.name}: {what} is not a power of two")

    def _symbols(self) -> tuple[Table, Numbers, memoryview]:
        """The symbol table, the index of each symbol's section, and the string table."""
        number = next(self.headers.of_type(SHT.SYMTAB), None)
        if number is None:
            return np.zeros(0, SYMBOL), np.zeros(0, np.int64), self.data[:0]
        data, names_index = self._contents(number), self.headers.link[number]
        if names_index >= self.count or len(data) % self.elf.sym.size:
            raise FormatError(f"{self.name} has a damaged symbol table")
        table = symbol_table(self.elf, data)
        strings = self._contents(names_index)
        table, homes = self._symbol_sections(number, table)
        if len(homes) and homes.max() >= self.count:
            (lost,) = names_at(strings, table["name"][homes >= self.count][:1].tolist())
            raise FormatError(f"{self.name}: symbol {lost} is in a section that does not exist")
        return table, homes, strings

    def _symbol_sections(self, symtab: int, table: Table) -> tuple[Table, Numbers]:
        """Finds each symbol's section. An index too large for st_shndx is in SHT_SYMTAB_SHNDX.

        A symbol whose entry there is zero is undefined, so its st_shndx is changed to SHN_UNDEF."""
        homes = table["shndx"].astype(np.int64)
        is_extended = homes == _XINDEX
        homes[homes >= _LORESERVE] = 0
        if np.count_nonzero(is_extended):
            tables = self.headers.of_type(SHT.SYMTAB_SHNDX)
            words = b"".join(self._contents(n) for n in tables if self.headers.link[n] == symtab)
            if len(words) < WORD.size * len(homes):
                raise FormatError(f"{self.name} has a missing or short SHT_SYMTAB_SHNDX section")
            homes[is_extended] = np.frombuffer(words, "<u4", len(homes))[is_extended]
            table = table.copy()
            table["shndx"][is_extended & (homes == 0)] = SHN.UNDEF
        return table, homes

    def _relocations(self, symbol_count: int) -> tuple[Table, dict[int, int]]:
        """All of an object's relocations, sorted by patched section, and the count for each
        section."""
        h = self.headers
        tables = list(h.of_type(*RELOCATION_TYPES)) if self.header.type == ET.REL else []
        if not tables:
            return NO_RELOCATIONS.table, {}
        tables.sort(key=h.info.__getitem__)
        counts: dict[int, int] = {}
        runs = []
        for kind, alike in groupby(tables, h.type.__getitem__):  # Nearly always, there is one run.
            for entries, own in self._runs(kind, list(alike)):
                runs.append(entries)
                for number, count in own.items():
                    counts[number] = counts.get(number, 0) + count
        entries = runs[0] if len(runs) == 1 else joined(runs, RELOCATION)
        if len(entries) and entries["symbol"].max() >= symbol_count:
            raise FormatError(f"{self.name}: a relocation names a symbol that does not exist")
        return entries, counts

    def _runs(self, kind: int, tables: list[int]) -> Iterator[tuple[Table, dict[int, int]]]:
        if kind not in CREL_TYPES:
            yield self._entries(kind, tables)
            return
        from linkmodel.formats.elf.packed import decode_crel

        for table in tables:
            what, patched = f"{self.name}: CREL section {table}", self.headers.info[table]
            if not 0 < patched < self.count:
                raise FormatError(f"{self.name} has a damaged relocation section")
            entries, has_addends = decode_crel(self.elf, what, self._plain_contents(table))
            counts = {patched: len(entries)}
            yield self._completed(entries, counts, has_addends), counts

    def _entries(self, kind: int, tables: list[int]) -> tuple[Table, dict[int, int]]:
        form = self.elf.rela if kind == SHT.RELA else self.elf.rel
        sizes, patched, entry_size = self.headers.size, self.headers.info, form.record.size
        counts: dict[int, int] = {}
        for table in tables:
            if sizes[table] % entry_size or not 0 < patched[table] < self.count:
                raise FormatError(f"{self.name} has a damaged relocation section")
            counts[patched[table]] = counts.get(patched[table], 0) + sizes[table] // entry_size
        entries = relocation_table(form, self._end_to_end(tables))
        return self._completed(entries, counts, form.has_addends), counts

    def _completed(self, entries: Table, counts: dict[int, int], has_addends: bool) -> Table:
        """Adds to the entries what the CPU stores in their places: implicit addends, or
        variants."""
        complete = self.encoding.measure
        if not has_addends and self.encoding.implicit_addends:
            complete = self.encoding.implicit_addends.complete
        elif not has_addends and entries["type"].any():  # clang's call graph has only type NONE.
            raise UnsupportedFormat(f"{self.name} has relocations without addends (SHT_REL)")
        if complete:
            entries = entries.copy()
            complete(Places(entries, counts, self._plain_contents))
        return entries

    def _end_to_end(self, numbers: list[int]) -> bytes | memoryview:
        """These sections' contents, joined. Assemblers write them adjacently, which saves a
        copy."""
        starts = list(map(self.headers.offset.__getitem__, numbers))
        *expected, end = accumulate(map(self.headers.size.__getitem__, numbers), initial=starts[0])
        if starts == expected:
            return self.data[starts[0] : end]
        return b"".join(map(self._contents, numbers))

    def _plain_contents(self, number: int) -> bytes:
        contents = bytes(self._contents(number))
        if self.headers.flags[number] & SHF.COMPRESSED:
            return inflate(self.elf, f"{self.name}: section {number}", contents)[0]
        return contents

    def _may_shrink(self, entries: Table, counts: Numbers) -> list[bool]:
        if not self.encoding.deletion_marks:
            return [False] * self.count
        flags = np.zeros(self.count, bool)
        for mark in self.encoding.deletion_marks:
            flags[np.arange(self.count).repeat(counts)[entries["type"] == mark]] = True
        return list(flags.tolist())

    def _group(self, file: ElfFile, number: int) -> Group:
        section = file.sections[number]
        count, rest = divmod(section.size, WORD.size)
        if not count or rest or section.info >= len(file.symbols):
            raise FormatError(f"{file.name} has a damaged section group")
        flags, *members = unpack_from(f"<{count}I", self.data, section.offset)
        try:
            sections = tuple(map(file.sections.__getitem__, members))
        except IndexError:
            raise FormatError(f"{file.name}: a group holds a section that does not exist") from None
        if flags & ~GRP_COMDAT:
            raise UnsupportedFormat(f"{file.name} has a section group with the flags {flags:#x}")
        return Group(file.symbol_name(section.info), flags & GRP_COMDAT != 0, sections)
