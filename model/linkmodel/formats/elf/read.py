"""From an ELF file's bytes to its linking view. Every table is bounds-checked before it is used.

The tables are arrays of fixed-size records, so each is unpacked in bulk.
"""

from functools import cache
from types import ModuleType

import numpy as np

from linkmodel.formats.elf.abi import ET, GRP_COMDAT, SHF, SHN, SHT
from linkmodel.formats.elf.compressed import inflate
from linkmodel.formats.elf.elf_class import RelocationEncoding, class_of
from linkmodel.formats.elf.file import ElfFile, Group, Section, Symbol
from linkmodel.formats.elf.records import (
    WORD,
    Header,
    SectionHeader,
    as_records,
    names_at,
)
from linkmodel.formats.elf.tables import (
    NO_RELOCATIONS,
    RELOCATION,
    Relocations,
    Table,
    Tables,
    joined,
    relocation_table,
    section_table,
    symbol_table,
)
from linkmodel.formats.errors import FormatError, UnsupportedFormat

_WITHOUT_CONTENTS = frozenset((SHT.NULL, SHT.NOBITS))
_RELOCATION_TABLES = frozenset((SHT.REL, SHT.RELA))


def parse_elf(name: str, data: bytes, header: Header, encoding: RelocationEncoding) -> ElfFile:
    headers = _section_headers(name, data, header)
    if not headers:
        return ElfFile(name, header, (), (), ())
    names = names_at(_contents(data, headers[header.shstrndx]), [h.name for h in headers])
    symbols, listed = _symbols(name, data, header, headers)
    relocations = _relocations(name, data, header, headers, len(symbols), encoding)
    marks = encoding.deletion_marks
    sections = tuple(
        Section(
            file=name,
            number=number,
            name=names[number],
            type=h.type,
            flags=h.flags,
            address=h.addr,
            offset=h.offset,
            size=h.size,
            align=h.addralign or 1,
            entsize=h.entsize,
            link=h.link,
            info=h.info,
            data=_contents(data, h),
            relocations=(own := relocations.get(number, NO_RELOCATIONS)),
            may_shrink=bool(marks) and not marks.isdisjoint(own.table["type"].tolist()),
        )
        for number, h in enumerate(headers)
    )
    end = header.shoff + len(headers) * header.shentsize
    tables = Tables(
        section_table(class_of(header), data[header.shoff : end]),
        listed,
        joined((relocations[number].table for number in sorted(relocations)), RELOCATION),
        np.array([len(section.relocations) for section in sections], np.int64),
    )
    ungrouped = ElfFile(name, header, sections, symbols, (), tables)
    groups = tuple(_group(ungrouped, s) for s in sections if s.type == SHT.GROUP)
    return ElfFile(name, header, sections, symbols, groups, tables) if groups else ungrouped


@cache
def load_lief() -> ModuleType:
    """LIEF, silenced. It takes longer to import than most links take, so it is loaded late."""
    import lief

    lief.logging.disable()
    lief.disable_leak_warning()  # It would take objects that are left for the exit for leaks.
    return lief


@cache
def demangle(name: str) -> str:
    """A C++ name as its source spells it. Any other name is returned as it is."""
    if not name.startswith("_Z") or not name.isascii():
        return name
    symbol = load_lief().ELF.Symbol()
    symbol.name = name
    return str(symbol.demangled_name or name)


def _section_headers(name: str, data: bytes, header: Header) -> list[SectionHeader]:
    if header.shoff == 0:
        return []
    if header.shnum == 0:
        raise UnsupportedFormat(f"{name} has more than 65,279 sections")
    shdr = class_of(header).shdr
    end = header.shoff + header.shnum * shdr.size
    if header.shentsize != shdr.size or end > len(data) or header.shstrndx >= header.shnum:
        raise FormatError(f"{name} has a truncated or damaged section header table")
    headers = as_records(SectionHeader, shdr.iter_unpack(data[header.shoff : end]))
    for number, h in enumerate(headers):
        if h.offset + h.size > len(data) and h.size and h.type not in _WITHOUT_CONTENTS:
            raise FormatError(f"{name}: section {number} runs past the end of the file")
        if h.addralign & (h.addralign - 1):
            raise FormatError(f"{name}: the alignment of section {number} is not a power of two")
    return headers


def _contents(data: bytes, h: SectionHeader) -> bytes:
    return b"" if h.type in _WITHOUT_CONTENTS else data[h.offset : h.offset + h.size]


def _symbols(
    name: str, data: bytes, header: Header, headers: list[SectionHeader]
) -> tuple[tuple[Symbol, ...], Table]:
    table = next((h for h in headers if h.type == SHT.SYMTAB), None)
    if table is None:
        return (), Tables().symbols
    record = class_of(header).sym
    if table.link >= len(headers) or table.size % record.size:
        raise FormatError(f"{name} has a damaged symbol table")
    rows = list(record.iter_unpack(_contents(data, table)))
    names = names_at(_contents(data, headers[table.link]), [row[0] for row in rows])
    fields = (
        (text, value, size, info >> 4, info & 15, other & 3, shndx, other & ~3)
        for text, (_, info, other, shndx, value, size) in zip(names, rows, strict=True)
    )
    symbols = as_records(Symbol, fields)
    missing = range(len(headers), SHN.LORESERVE)
    for symbol in symbols:
        if symbol.shndx in missing:
            raise FormatError(f"{name}: symbol {symbol.name} is in a section that does not exist")
    return tuple(symbols), symbol_table(class_of(header), _contents(data, table))


def _relocations(
    name: str,
    data: bytes,
    header: Header,
    headers: list[SectionHeader],
    symbol_count: int,
    encoding: RelocationEncoding,
) -> dict[int, Relocations]:
    by_section: dict[int, Relocations] = {}
    if header.type != ET.REL:
        return by_section
    elf, implicit = class_of(header), encoding.implicit_addends
    for h in headers:
        if h.type not in _RELOCATION_TABLES:
            continue
        form = elf.rela if h.type == SHT.RELA else elf.rel
        if h.size % form.record.size or not 0 < h.info < len(headers):
            raise FormatError(f"{name} has a damaged relocation section")
        entries = Relocations(relocation_table(form, _contents(data, h)))
        complete = encoding.measure
        if form is elf.rel:
            if implicit is None:
                raise UnsupportedFormat(f"{name} has relocations without addends (SHT_REL)")
            complete = implicit.complete
        if complete:
            patched = _contents(data, headers[h.info])
            if headers[h.info].flags & SHF.COMPRESSED:
                patched, _ = inflate(elf, f"{name}: section {h.info}", patched)
            entries = Relocations.of(complete(patched, entry) for entry in entries)
        if entries and entries.table["symbol"].max() >= symbol_count:
            raise FormatError(f"{name}: a relocation names a symbol that does not exist")
        if earlier := by_section.get(h.info):
            entries = Relocations(joined((earlier.table, entries.table), RELOCATION))
        by_section[h.info] = entries
    return by_section


def _group(file: ElfFile, section: Section) -> Group:
    if not section.size or section.size % WORD.size or section.info >= len(file.symbols):
        raise FormatError(f"{file.name} has a damaged section group")
    flags, *members = (word for (word,) in WORD.iter_unpack(section.data))
    if any(member >= len(file.sections) for member in members):
        raise FormatError(f"{file.name}: a group holds a section that does not exist")
    sections = tuple(file.sections[member] for member in members)
    return Group(file.symbol_name(section.info), bool(flags & GRP_COMDAT), sections)
