"""The dynamic symbol table, `.dynsym`: the symbols that this module imports and exports.

A hash table goes with it, so that the loader can look a name up quickly.
"""

from linkmodel.formats.elf.abi import SHN, SHT, STB
from linkmodel.formats.elf.hash_tables import gnu_bucket, write_gnu_hash, write_sysv_hash
from linkmodel.formats.elf.records import WORD
from linkmodel.link.emit.state import Link, OutputSymbol, key_of
from linkmodel.link.emit.tables.symbol_table import OutputSymbols, describe, write_symbols
from linkmodel.link.symbols import Kind, ResolvedSymbol


def add_dynamic_symbols(link: Link) -> None:
    for resolved in (*link.imports, *link.plan.exports):  # Rule export.defined.
        if not link.is_dropped(resolved):
            _add(link, resolved)
    for name in link.plan.command.undefined:
        if (wanted := link.plan.symbols.get(name)) and wanted.preemptible:
            _add(link, wanted)

    # .gnu.hash covers only the symbols at the end of the table, which must be sorted by bucket.
    hashed = {key for key, symbol in link.dynamic_symbols.items() if _can_be_found(symbol)}
    link.dynamic_symbols = dict(
        sorted(
            link.dynamic_symbols.items(),
            key=lambda item: gnu_bucket(item[1].name, len(hashed)) if item[0] in hashed else -1,
        )
    )
    symbols = list(link.dynamic_symbols.values())
    table = link.table(".dynsym", SHT.DYNSYM, entsize=link.plan.arch.elf.sym.size)
    table.link = link.table(".dynstr", SHT.STRTAB)
    write_symbols(link, table, link.dynamic_strings, OutputSymbols.of(link, symbols))
    _add_hash_tables(link, [symbol.name for symbol in symbols], len(symbols) - len(hashed))


def _add(link: Link, resolved: ResolvedSymbol) -> None:
    symbol = describe(link, resolved, resolved.name)
    if resolved.definition.kind is Kind.SHARED:
        # Rule version.import. No version can be asked of a library that is not listed.
        library = link.plan.library(resolved.definition.file)
        version = symbol.version if library in link.plan.needed else None
        symbol = symbol._replace(version=version, hidden_version=False, library=library.needed_name)
    elif resolved.definition.kind is Kind.UNDEFINED:
        symbol = symbol._replace(version=None, hidden_version=False)
    # `f` and `f@V1` may be one import, which is weak only if both are.
    earlier = link.dynamic_symbols.get(key_of(resolved))
    if earlier is None or (earlier.special_section == SHN.UNDEF and earlier.bind == STB.WEAK):
        link.dynamic_symbols[key_of(resolved)] = symbol


def _can_be_found(symbol: OutputSymbol) -> bool:
    """Whether a look-up must find the symbol: it is defined, or has a canonical PLT entry."""
    return symbol.special_section != SHN.UNDEF or not symbol.place.is_absolute


def _add_hash_tables(link: Link, names: list[str], unhashed: int) -> None:
    """Rule export.hashed."""
    style = link.plan.command.hash_style or "both"
    if style != "gnu":
        table = link.table(".hash", SHT.HASH, entsize=WORD.size)
        table.append(write_sysv_hash(names), link.plan.arch.word_size)
        table.link = link.tables[".dynsym"]
    if style != "sysv":
        table = link.table(".gnu.hash", SHT.GNU_HASH)
        contents = write_gnu_hash(link.plan.arch.elf, names[unhashed:], 1 + unhashed)
        table.append(contents, link.plan.arch.word_size)
        table.link = link.tables[".dynsym"]
