"""Shows an object's sections, symbols and relocations."""

from linkmodel.arch import arch_for
from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import SHN, STB, STT, STV
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkspec.explain.layout import Lines, spelled, table
from linkspec.facts.wording import letters_for, word_for
from linkspec.spec import vocabulary


def is_of_interest(section: Section) -> bool:
    """Unwind tables and notes are loaded too, but would only distract a learner."""
    return section.is_loaded and not section.name.startswith((".eh_frame", ".note"))


def tell_object(name: str, data: bytes) -> Lines:
    file = read_elf(name, data)
    sections = [section for section in file.sections if is_of_interest(section) and section.size]
    rows = [_section_row(section) for section in sections]
    yield from table(("section", "type", "flags", "size", "align"), rows)
    rows = [_symbol_row(file, symbol) for symbol in file.symbols if _is_shown(symbol)]
    yield from table(("where", "size", "binding", "type", "symbol"), rows)
    arch = arch_for(file.header)
    kind = arch.relocation_name if arch else str
    rows = [
        (f"{s.name}+{r.offset:#x}", kind(r.type), r.addend, spelled(file.symbol_name(r.symbol)))
        for s in sections
        for r in s.relocations
    ]
    yield from table(("place", "relocation", "addend", "symbol"), rows)


def _is_shown(symbol: Symbol) -> bool:
    """A mapping symbol, such as `$x` or `$d`, only tells a disassembler where code or data is."""
    is_mapping = symbol.name.startswith("$") and symbol.bind == STB.LOCAL
    return bool(symbol.name) and not is_mapping and symbol.type not in (STT.FILE, STT.SECTION)


def _section_row(section: Section) -> tuple[object, ...]:
    kind = word_for(section.type, vocabulary.SECTION_TYPES)
    flags = letters_for(section.flags, vocabulary.SECTION_FLAGS)
    return section.name, kind, flags, section.size, section.align


def _symbol_row(file: ElfFile, symbol: Symbol) -> tuple[object, ...]:
    if section := file.section_of(symbol):
        where = f"{section.name}+{symbol.value:#x}"
    elif symbol.is_common:
        where = "COMMON"
    else:
        where = f"absolute {symbol.value:#x}" if symbol.shndx == SHN.ABS else "undefined"
    binding = word_for(symbol.bind, vocabulary.BINDINGS)
    if symbol.visibility != STV.DEFAULT:
        binding += f", {word_for(symbol.visibility, vocabulary.VISIBILITIES)}"
    kind = "" if symbol.type == STT.NOTYPE else word_for(symbol.type, vocabulary.SYMBOL_TYPES)
    return where, "" if where == "undefined" else symbol.size, binding, kind, spelled(symbol.name)
