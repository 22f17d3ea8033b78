"""Writes symbol tables, and chooses what goes in `.symtab` (rule table.symbols).

Nothing at run time reads `.symtab`. It is for debuggers and people, and `-s` leaves it out.
"""

from collections.abc import Iterator, Sequence

from linkmodel.formats.elf.abi import SHN, SHT, STB, STT
from linkmodel.formats.elf.records import WORD
from linkmodel.formats.elf.write import StringTable
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import TLS_START, Link, OutputSymbol
from linkmodel.link.symbols import Kind, ResolvedSymbol


def add_symbol_table(link: Link) -> None:
    if link.plan.command.strip == "all":
        return
    named = [
        describe(link, resolved)._replace(name=name)
        for name, resolved in link.plan.symbols.items()
        if not link.is_dropped(resolved)
    ]
    own = [symbol for _, symbol in local_symbols(link) if not symbol.name.startswith(".L")]
    hidden = [symbol for symbol in named if symbol.bind == STB.LOCAL]
    # A nameless file symbol says that the locals after it do not belong to the last file.
    no_file = [OutputSymbol("", STB.LOCAL, STT.FILE)] if hidden else []
    add_symtab(link, [*own, *no_file, *hidden, *(s for s in named if s.bind != STB.LOCAL)])


def local_symbols(link: Link) -> Iterator[tuple[ResolvedSymbol, OutputSymbol]]:
    """Each object's own, but for its section symbols."""
    for file in link.plan.objects:
        for symbol, target in zip(file.symbols[1:], link.plan.targets[file][1:], strict=True):
            if symbol.bind != STB.LOCAL or symbol.type == STT.SECTION or link.is_dropped(target):
                continue
            place, size = link.definition_of(target), link.size_of(target)
            attributes = symbol.bind, symbol.type, symbol.visibility
            own = OutputSymbol(symbol.name, *attributes, place, size)
            yield target, own._replace(cpu_flags=symbol.cpu_flags)


def describe(link: Link, resolved: ResolvedSymbol) -> OutputSymbol:
    """A global name as the output defines or imports it (rule export.attributes)."""
    definition = resolved.definition
    symbol = OutputSymbol(
        resolved.name,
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
    if symbol.type == STT.GNU_IFUNC and (is_imported or resolved in link.homes):
        symbol = symbol._replace(type=STT.FUNC, size=0)  # The loader must not call a resolver.
    is_copy = resolved in link.homes and symbol.place.anchor is not link.tables.get(".plt")
    if not is_imported or is_copy:
        return symbol
    bind = STB.WEAK if resolved.weak_reference else STB.GLOBAL  # Rule import.weak-stays-weak.
    return symbol._replace(bind=bind, size=0, special_section=SHN.UNDEF)


def add_symtab(link: Link, symbols: Sequence[OutputSymbol]) -> OutputSection:
    names = StringTable()
    table = link.table(".symtab", SHT.SYMTAB, 0, link.plan.arch.elf.sym.size)
    write_symbols(link, table, names, symbols)
    table.link = link.table(".strtab", SHT.STRTAB, 0)
    table.link.append(names.data)
    if len(link.sections) > SHN.LORESERVE:
        _add_large_indices(link, table, symbols)
    return table


def _add_large_indices(link: Link, table: OutputSection, symbols: Sequence[OutputSymbol]) -> None:
    """A symbol has 16 bits for its section's index. A larger one goes in a table of words."""

    def word(symbol: OutputSymbol) -> bytes:
        number = symbol.place.anchor.number if symbol.special_section is None else 0
        return WORD.pack(number if number >= SHN.LORESERVE else 0)

    words = link.table(".symtab_shndx", SHT.SYMTAB_SHNDX, 0, WORD.size)
    words.link = table
    words.reserve(WORD.size, WORD.size)
    link.append_later(words, WORD.size * len(symbols), 1, lambda: b"".join(map(word, symbols)))


def write_symbols(
    link: Link, table: OutputSection, names: StringTable, symbols: Sequence[OutputSymbol]
) -> None:
    """The local ones must come first."""
    offsets = [names.add(symbol.name) for symbol in symbols]
    elf, tls_start = link.plan.arch.elf, link.linker_symbol(TLS_START)

    def entry(name: int, symbol: OutputSymbol) -> bytes:
        value, section = symbol.place.value, symbol.special_section
        if section is None:
            number = symbol.place.anchor.number
            section = SHN.XINDEX if number >= SHN.LORESERVE else number or SHN.ABS
            if symbol.type == STT.TLS:
                value -= tls_start.value  # It has no one address, only an offset in each block.
        info, other = symbol.bind << 4 | symbol.type, symbol.cpu_flags | symbol.visibility
        return elf.sym.pack(name, info, other, section, elf.wrap(value), symbol.size)

    table.reserve(elf.sym.size, link.plan.arch.word_size)
    table.info = 1 + sum(symbol.bind == STB.LOCAL for symbol in symbols)
    size = elf.sym.size * len(symbols)
    link.append_later(table, size, 1, lambda: b"".join(map(entry, offsets, symbols)))
    link.uses_gnu_symbols |= any(
        symbol.bind == STB.GNU_UNIQUE or symbol.type == STT.GNU_IFUNC for symbol in symbols
    )
