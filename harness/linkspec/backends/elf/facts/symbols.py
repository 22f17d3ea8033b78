"""`symbols`.

The `.symtab` of a linked file serves only debuggers, and linkers take liberties with it: a name
that is not exported may be made local, a hidden one may lose the mark or stay global, and either
a local or a hidden one may be left out. There, what the objects declared stands in.
"""

from typing import NamedTuple

from linkmodel.formats.elf.abi import SHN, STB, STV
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.formats.elf.image import DynamicSymbol
from linkspec.backends.elf.facts import wording
from linkspec.backends.elf.facts.subject import Subject, Unseen
from linkspec.results import Code
from linkspec.spec.file_facts import SymbolFacts
from linkspec.spec.vocabulary import BINDINGS, SYMBOL_TYPES, VISIBILITIES

_SPECIAL_SECTIONS: dict[int, str] = {
    SHN.UNDEF: "undefined",
    SHN.ABS: "absolute",
    SHN.COMMON: "common",
    SHN.X86_64_LCOMMON: "common",
}


class Entry(NamedTuple):
    symbol: Symbol | DynamicSymbol
    file: ElfFile | None
    """None for a dynamic symbol."""


def spellings(symbol: DynamicSymbol) -> tuple[str, ...]:
    if symbol.version is None:
        return (symbol.name,)
    marks = ("@",) if symbol.is_hidden_version or not symbol.is_defined else ("@", "@@")
    return (symbol.name, *(f"{symbol.name}{mark}{symbol.version}" for mark in marks))


def is_private(symbol: Symbol | DynamicSymbol) -> bool:
    return symbol.bind == STB.LOCAL or symbol.visibility in (STV.HIDDEN, STV.INTERNAL)


def find_symbols(subject: Subject, name: str) -> list[Entry]:
    """Several, where one name has several versions, or is local to several objects."""
    dynamic = subject.image.symbols if subject.is_linked else ()
    if found := [Entry(symbol, None) for symbol in dynamic if name in spellings(symbol)]:
        return found
    if subject.is_linked and not subject.files[0].symbols[1:]:
        raise Unseen(f"{subject.name} has no symbol table", Code.NO_SYMBOL_TABLE)
    found = [
        Entry(symbol, file)
        for file in subject.files
        for symbol in file.symbols
        if name in (symbol.name, symbol.name.partition("@")[0] if subject.is_linked else None)
    ]
    return found if subject.is_archive else [e for e in found if e.symbol.bind] or found


def find_wanted_symbols(subject: Subject, name: str) -> list[Entry]:
    found = find_symbols(subject, name)
    if found or not subject.is_linked:
        return found
    declared = list(subject.declarations(name))
    if any(map(is_private, declared)):
        raise Unseen(f"{subject.name} does not list {name}, as is allowed if it is local or hidden")
    if declared and all((s.bind, s.shndx) == (STB.WEAK, SHN.UNDEF) for s in declared):
        raise Unseen(
            f"{subject.name} does not list {name}, as is allowed if it was settled as zero"
        )
    return []


def check_symbol(subject: Subject, name: str, stated: SymbolFacts | str) -> str | None:
    if stated == "absent":
        found = find_symbols(subject, name)
        return f"has a symbol {name}, which should be absent" if found else None
    if not (found := find_wanted_symbols(subject, name)):
        return f"has no symbol {name}"
    if isinstance(stated, str):
        return None
    # Only the section's name can need section headers, so a fault in the rest is found first.
    rest = wording.stated_traits(stated, "section")
    wrong = wording.closest(_differences(subject, name, rest, entry) for entry in found)
    if not wrong and stated.section:
        whole = wording.stated_traits(stated)
        wrong = wording.closest(_differences(subject, name, whole, entry) for entry in found)
    return f"has a symbol {name} with {wrong}" if wrong else None


def _differences(subject: Subject, name: str, stated: wording.Traits, entry: Entry) -> list[str]:
    found = _traits(entry.symbol)
    if "section" in stated:
        found["section"] = _section_name(subject, entry, stated["section"])
    if subject.is_linked and entry.file and is_private(entry.symbol):
        declared = [_traits(symbol) for symbol in subject.declarations(name)]
        for key in ("bind", "visibility"):
            if stated.get(key) in ("local", *(traits[key] for traits in declared)):
                found[key] = stated[key]
    return wording.differences(stated, found)


def _traits(symbol: Symbol | DynamicSymbol) -> dict[str, object]:
    return {
        "bind": wording.word_for(symbol.bind, BINDINGS),
        "type": wording.word_for(symbol.type, SYMBOL_TYPES),
        "visibility": wording.word_for(symbol.visibility, VISIBILITIES),
        "size": symbol.size,
        "value": symbol.value,
    }


def _section_name(subject: Subject, entry: Entry, stated: object) -> str:
    index = entry.symbol.shndx
    if index in _SPECIAL_SECTIONS:
        return _SPECIAL_SECTIONS[index]
    if not entry.file and stated in _SPECIAL_SECTIONS.values():
        return f"number {index}"
    sections = entry.file.sections if entry.file else subject.sections
    return next((s.name for s in sections if s.number == index), f"number {index}")
