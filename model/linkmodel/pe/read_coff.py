"""Reading a COFF object. Damage gives a FormatError that says what is wrong."""

from collections.abc import Iterator, Mapping
from struct import Struct

from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.pe.abi import CLASS, SCN, SELECT, SYM
from linkmodel.pe.coff import CoffFile, Comdat, Relocation, Section, Symbol
from linkmodel.pe.records import SYMBOL, File, FileHeader, SectionHeader
from linkmodel.pe.x86_64 import MACHINE, RELOCATIONS

ANONYMOUS = b"\0\0\xff\xff"
"""The first bytes of a short import or of a `bigobj` file, neither of which is a plain object."""

_RELOCATION = Struct("<IIH")
_WEAK_EXTERNAL = Struct("<II")
_SECTION_DEFINITION = Struct("<12xHB")
_FUNCTION = 0x20


def read_coff(name: str, data: bytes) -> CoffFile:
    if data.startswith((ANONYMOUS, b"BC\xc0\xde")):
        raise UnsupportedFormat(f"{name} is a big object or bitcode")
    file = File(name, data)
    header = file.header(0)
    if header.machine != MACHINE:
        raise FormatError(f"{name} is not a COFF object for x86-64")
    strings, headers = file.strings(header), file.section_headers(0)
    symbols, auxiliary = read_symbols(file, header)
    for symbol in symbols.values():
        if symbol.fallback is not None and symbol.fallback not in symbols:
            raise FormatError(f"{name}: the weak external {symbol.name} falls back on no symbol")
    sections = []
    for number, h in enumerate(headers, 1):
        title = file.section_name(h, strings)
        contents = file.part(h.offset, h.raw_size, f"section {title}") if h.offset else b""
        relocations = tuple(_relocations(file, h, contents, symbols))
        comdat = _comdat(file, number, symbols, auxiliary) if h.flags & SCN.LNK_COMDAT else None
        if comdat and comdat.parent > len(headers):
            raise FormatError(f"{name}: {title} is associated with a section that does not exist")
        section = Section(name, number, title, h.flags, h.raw_size, contents, relocations, comdat)
        sections.append(section)
    return CoffFile(name, tuple(sections), symbols)


def read_symbols(file: File, header: FileHeader) -> tuple[dict[int, Symbol], dict[int, bytes]]:
    """The symbols by index, and each one's auxiliary records."""
    table = file.part(header.symbols_offset, header.symbol_count * SYMBOL.size, "the symbol table")
    strings = file.strings(header)
    symbols, auxiliary, index = {}, {}, 0
    while index < header.symbol_count:
        text, value, section, kind, storage, more = SYMBOL.unpack_from(table, index * SYMBOL.size)
        following = index + 1 + more
        name = decode_name(text.partition(b"\0")[0])
        if not any(text[:4]) and any(text):
            name = file.long_name(strings, int.from_bytes(text[4:], "little"))
        is_weak = storage == CLASS.WEAK_EXTERNAL
        if following > header.symbol_count or (is_weak and (section or not more)):
            raise FormatError(f"{file.name}: symbol {name} has damaged auxiliary records")
        if not SYM.DEBUG <= section <= header.section_count:
            raise FormatError(f"{file.name}: symbol {name} is in a section that does not exist")
        auxiliary[index] = table[(index + 1) * SYMBOL.size : following * SYMBOL.size]
        weak = _WEAK_EXTERNAL.unpack_from(auxiliary[index]) if is_weak else ()
        symbols[index] = Symbol(name, value, section, kind & 0x30 == _FUNCTION, storage, *weak)
        index = following
    return symbols, auxiliary


def _relocations(
    file: File, h: SectionHeader, contents: bytes, symbols: Mapping[int, Symbol]
) -> Iterator[Relocation]:
    start, count, what = h.relocations_offset, h.relocation_count, "a table of relocations"
    if h.flags & SCN.LNK_NRELOC_OVFL:  # The first entry holds the count, and counts itself.
        count = max(next(file.records(_RELOCATION, start, 1, what))[0] - 1, 0)
        start += _RELOCATION.size
    for address, symbol, number in file.records(_RELOCATION, start, count, what):
        if number not in RELOCATIONS:
            raise UnsupportedFormat(f"{file.name} has a relocation of type {number:#x}")
        kind, offset = RELOCATIONS[number], address - h.address
        if symbol not in symbols:
            raise FormatError(f"{file.name}: a relocation names a symbol that does not exist")
        if not 0 <= offset <= len(contents) - kind.size:
            raise FormatError(f"{file.name}: a relocation lies outside its section")
        if kind.size:
            yield Relocation(offset, kind, symbol, kind.read(contents, offset))


def _comdat(
    file: File, number: int, symbols: Mapping[int, Symbol], auxiliary: Mapping[int, bytes]
) -> Comdat:
    """The section's first symbol gives the selection, and its second is the leader."""
    own = [index for index, symbol in symbols.items() if symbol.section == number]
    if not own or not auxiliary[own[0]]:
        raise FormatError(f"{file.name}: COMDAT section {number} has no section symbol")
    parent, selection = _SECTION_DEFINITION.unpack_from(auxiliary[own[0]])
    if selection not in list(SELECT) or (selection == SELECT.ASSOCIATIVE and not parent):
        raise FormatError(f"{file.name}: COMDAT section {number} has no valid selection")
    if selection == SELECT.ASSOCIATIVE:
        return Comdat(SELECT.ASSOCIATIVE, None, parent)
    return Comdat(SELECT(selection), symbols[own[1]] if own[1:] else None, 0)
