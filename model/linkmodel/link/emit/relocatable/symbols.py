"""The symbol table of a `-r` output, which a later link depends on.

Names keep what that link needs in order to resolve them again: a hidden one is still global, COMMON
is still COMMON, and a version is still spelled in the name.
"""

from collections.abc import Mapping

from linkmodel.formats.elf.abi import SHN, SHT, STB, STT
from linkmodel.formats.elf.file import Group
from linkmodel.link.emit.places import Anchor, OutputSection, Place, constant
from linkmodel.link.emit.state import Link, OutputSymbol
from linkmodel.link.emit.tables.symbol_table import add_symtab, describe, local_symbols
from linkmodel.link.symbols import Kind, ResolvedSymbol


class PartialSymbols:
    def __init__(self, link: Link, groups: Mapping[Group, OutputSection]) -> None:
        symbols: dict[ResolvedSymbol | Anchor | Group, OutputSymbol] = {}
        for section in link.sections:
            if section.type != SHT.GROUP:
                symbols[section] = OutputSymbol("", STB.LOCAL, STT.SECTION, place=Place(section))
        symbols.update(local_symbols(link))
        named = {_spelling(name, symbol): symbol for name, symbol in link.plan.symbols.items()}
        for group, table in groups.items():
            if group.signature not in named:  # A group is known by the name of some symbol.
                symbols[group] = OutputSymbol(
                    group.signature, STB.LOCAL, STT.NOTYPE, place=Place(table)
                )
        # There is more than one kind of COMMON, and the section index tells which.
        commons = {s.name: s.shndx for f in link.plan.objects for s in f.symbols if s.is_common}
        for name, symbol in named.items():
            symbols[symbol] = _global(link, symbol, commons)._replace(name=name)

        self.table = add_symtab(link, list(symbols.values()))
        self.indices = {key: index for index, key in enumerate(symbols, 1)}
        self.signatures = {g: self.indices[named.get(g.signature, g)] for g in groups}


def _spelling(name: str, symbol: ResolvedSymbol) -> str:
    version = symbol.definition.version
    return f"{name}@@{version}" if version and "@" not in name else name


def _global(link: Link, resolved: ResolvedSymbol, commons: Mapping[str, int]) -> OutputSymbol:
    definition = resolved.definition
    if link.is_dropped(resolved):
        return OutputSymbol(
            resolved.name,
            definition.bind,
            STT.NOTYPE,
            resolved.visibility,
            special_section=SHN.UNDEF,
        )
    symbol = describe(link, resolved)
    if definition.kind is Kind.UNDEFINED:
        return symbol
    symbol = symbol._replace(bind=definition.bind)
    if definition.kind is Kind.COMMON and resolved not in link.homes:
        return symbol._replace(
            place=constant(definition.align), special_section=commons.get(resolved.name, SHN.COMMON)
        )
    return symbol
