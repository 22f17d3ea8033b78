"""The only module that touches LIEF.

LIEF's objects dangle once their file is freed, and it accepts truncated files. So the tables are
bounds-checked first, everything is copied into plain data, and the copy is validated.
"""

import warnings
from collections import defaultdict
from functools import cache
from io import BytesIO
from typing import TYPE_CHECKING

from linkmodel.arch import BY_MACHINE
from linkmodel.formats.abi import ET, GRP_COMDAT, SHF, SHN, SHT
from linkmodel.formats.compressed import inflate
from linkmodel.formats.elf import ElfFile, Group, Section, Symbol
from linkmodel.formats.elf_class import class_of, read_header
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.records import (
    WORD,
    Header,
    Relocation,
    SectionHeader,
    decode_name,
)

if TYPE_CHECKING:
    import lief


def read_elf(name: str, data: bytes) -> ElfFile:
    header = read_header(name, data)
    headers = _section_headers(name, data, header)
    if not headers:
        return ElfFile(name, header, (), (), ())
    names, symbols = _names_and_symbols(name, data)
    symbol_size = class_of(header).sym.size
    symbol_count = next((h.size // symbol_size for h in headers if h.type == SHT.SYMTAB), 0)
    if len(names) != len(headers) or len(symbols) != symbol_count:
        raise FormatError(f"{name} has a damaged section or symbol table")
    for symbol in symbols:
        if len(headers) <= symbol.shndx < SHN.LORESERVE:
            raise FormatError(f"{name}: symbol {symbol.name} is in a section that does not exist")
    is_object = header.type == ET.REL
    relocations = _relocations(name, data, header, headers, len(symbols)) if is_object else {}
    marks = BY_MACHINE[header.machine].deletion_marks if header.machine in BY_MACHINE else ()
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
            align=max(h.addralign, 1),
            entsize=h.entsize,
            link=h.link,
            info=h.info,
            data=_contents(data, h),
            relocations=tuple(relocations.get(number, ())),
            may_shrink=bool(marks) and any(r.type in marks for r in relocations.get(number, ())),
        )
        for number, h in enumerate(headers)
    )
    ungrouped = ElfFile(name, header, sections, symbols, ())
    groups = tuple(_group(ungrouped, s) for s in sections if s.type == SHT.GROUP)
    return ElfFile(name, header, sections, symbols, groups)


def load_reader() -> None:
    """LIEF takes longer to import than most links take, so by default it waits for first use."""
    import lief

    lief.logging.disable()


@cache
def demangle(name: str) -> str:
    """A C++ name as its source spells it. Any other name is returned as it is."""
    if not name.startswith("_Z") or not name.isascii():
        return name
    import lief

    symbol = lief.ELF.Symbol()
    symbol.name = name
    return symbol.demangled_name or name


def _section_headers(name: str, data: bytes, header: Header) -> list[SectionHeader]:
    if header.shoff == 0:
        return []
    if header.shnum == 0:
        raise UnsupportedFormat(f"{name} has more than 65,279 sections")
    shdr = class_of(header).shdr
    end = header.shoff + header.shnum * shdr.size
    if header.shentsize != shdr.size or end > len(data) or header.shstrndx >= header.shnum:
        raise FormatError(f"{name} has a truncated or damaged section header table")
    headers = [SectionHeader._make(row) for row in shdr.iter_unpack(data[header.shoff : end])]
    for number, h in enumerate(headers):
        if h.type not in (SHT.NULL, SHT.NOBITS) and h.size and h.offset + h.size > len(data):
            raise FormatError(f"{name}: section {number} runs past the end of the file")
        if h.addralign & (h.addralign - 1):
            raise FormatError(f"{name}: the alignment of section {number} is not a power of two")
    return headers


def _contents(data: bytes, h: SectionHeader) -> bytes:
    return b"" if h.type in (SHT.NULL, SHT.NOBITS) else data[h.offset : h.offset + h.size]


def _names_and_symbols(name: str, data: bytes) -> tuple[list[str], tuple[Symbol, ...]]:
    import lief

    load_reader()
    config = lief.ELF.ParserConfig()
    config.parse_relocations = config.parse_dyn_symbols = config.parse_notes = False
    config.parse_symbol_versions = config.parse_overlay = False
    binary = lief.ELF.parse(BytesIO(data), config)
    if binary is None:
        raise FormatError(f"{name} is a damaged ELF file")
    with warnings.catch_warnings(action="ignore"):  # LIEF warns of values outside its enums.
        return [_text(s.name) for s in binary.sections], tuple(map(_symbol, binary.symtab_symbols))


def _symbol(symbol: "lief.ELF.Symbol") -> Symbol:
    bind, kind = divmod(symbol.information, 16)
    name, visibility, flags = _text(symbol.name), symbol.other & 3, symbol.other & ~3
    return Symbol(name, symbol.value, symbol.size, bind, kind, visibility, symbol.shndx, flags)


def _text(name: str | bytes) -> str:
    return name if isinstance(name, str) else decode_name(name)


def _relocations(
    name: str, data: bytes, header: Header, headers: list[SectionHeader], symbol_count: int
) -> dict[int, list[Relocation]]:
    """Unpacked in bulk: LIEF makes an object of each, and hides a bad symbol index."""
    by_section: dict[int, list[Relocation]] = defaultdict(list)
    elf, arch = class_of(header), BY_MACHINE.get(header.machine)
    arch = arch if arch and arch.elf is elf else None
    implicit = arch.implicit_addends if arch else None
    for h in headers:
        if h.type not in (SHT.REL, SHT.RELA):
            continue
        form = elf.rela if h.type == SHT.RELA else elf.rel
        if h.size % form.record.size or not 0 < h.info < len(headers):
            raise FormatError(f"{name} has a damaged relocation section")
        entries = form.unpack(_contents(data, h))
        complete = arch.measure if arch else None
        if form is elf.rel:
            if implicit is None:
                raise UnsupportedFormat(f"{name} has relocations without addends (SHT_REL)")
            complete = implicit.complete
        if complete:
            patched = _contents(data, headers[h.info])
            if headers[h.info].flags & SHF.COMPRESSED:
                patched, _ = inflate(elf, f"{name}: section {h.info}", patched)
            entries = [complete(patched, entry) for entry in entries]
        if any(entry.symbol >= symbol_count for entry in entries):
            raise FormatError(f"{name}: a relocation names a symbol that does not exist")
        by_section[h.info] += entries
    return by_section


def _group(file: ElfFile, section: Section) -> Group:
    if not section.size or section.size % WORD.size or section.info >= len(file.symbols):
        raise FormatError(f"{file.name} has a damaged section group")
    flags, *members = (word for (word,) in WORD.iter_unpack(section.data))
    if any(member >= len(file.sections) for member in members):
        raise FormatError(f"{file.name}: a group holds a section that does not exist")
    sections = tuple(file.sections[member] for member in members)
    return Group(file.symbol_name(section.info), bool(flags & GRP_COMDAT), sections)
