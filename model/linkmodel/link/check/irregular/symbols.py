"""Symbols that contradict their section or one another, and names that linkers treat specially."""

from linkmodel.formats.elf.abi import SHF, SHN, STB, STT, STV
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.link.check.irregular.results import Irregularities, doubtful, refusable
from linkmodel.link.errors import ambiguous
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import bounded_section, is_made_by_only_some
from linkmodel.link.symbols import Kind

_LARGEST_ALIGNMENT = 1 << 31
_RESERVED = ("_GLOBAL_OFFSET_TABLE_", "_DYNAMIC", "_PROCEDURE_LINKAGE_TABLE_", "_TLS_MODULE_BASE_")
_OPERATORS = (".sizeof.", ".startof.")
"""gas writes such names for its operators, and only GNU ld defines them."""


def check_symbols(plan: Plan, file: ElfFile) -> Irregularities:
    for index, symbol in enumerate(file.symbols[1:], 1):
        is_local = symbol.bind == STB.LOCAL
        why = _fault(file, symbol) or (not is_local and _conflict(plan, file, index))
        if not why:
            continue
        message = f"{file.symbol_name(index)} in {file.name}, which {why}"
        if not is_local:
            yield ambiguous(message, plan.targets[file][index].name)
        elif users := [s for s in file.sections if index in s.relocations.table["symbol"]]:
            yield doubtful(message, *users)
        else:
            yield refusable(message)


def _fault(file: ElfFile, symbol: Symbol) -> str:
    section, is_local = file.section_of(symbol), symbol.bind == STB.LOCAL
    if is_local and (symbol.shndx == SHN.UNDEF or symbol.is_common):
        return "is local, and has no definition" if symbol.name else ""
    if symbol.is_common:
        is_valid = symbol.value.bit_count() == 1 and symbol.value <= _LARGEST_ALIGNMENT
        return "" if is_valid else f"is COMMON with the alignment {symbol.value}"
    if symbol.type == STT.TLS and symbol.shndx and not (section and section.flags & SHF.TLS):
        return "is thread-local, and lies in no thread-local section"
    if symbol.type in (STT.SECTION, STT.FILE) and not is_local:
        return "names a section or a file, and is not local"
    return ""


def _conflict(plan: Plan, file: ElfFile, index: int) -> str:
    """Of a global symbol with the rest of the link."""
    symbol, winner = file.symbols[index], plan.targets[file][index].definition
    section = file.section_of(symbol)
    if symbol.type and winner.type and (symbol.type == STT.TLS) != (winner.type == STT.TLS):
        return "is thread-local in only some of its files"
    if section and section.flags & SHF.EXCLUDE and section not in plan.live:
        return "lies in an excluded section"
    if section and section.name.startswith(".gnu.linkonce.") and plan.targets[file][index].losers:
        return "lies in a .gnu.linkonce section, which not every linker takes for a COMDAT group"
    if section in plan.discarded and symbol.bind == STB.WEAK and not winner.is_in_output:
        return "is defined weakly, and only in a dropped COMDAT group"
    if symbol.shndx and symbol.name in _RESERVED:
        return "is the linker's to define"
    return ""


def check_names(plan: Plan) -> Irregularities:
    command = plan.command
    versioned = {target.name for target in plan.symbols.values() if target.definition.version}
    collected = {s.name for s in plan.inputs.all_sections} - {s.name for s in plan.live}
    for target in plan.symbols.values():
        name, own = target.name, target.definition
        is_undefined = own.kind is Kind.UNDEFINED
        if is_undefined and (name.startswith(_OPERATORS) or is_made_by_only_some(name, command)):
            yield ambiguous(f"{name}, which some linkers define", name)
        if is_undefined and target.weak_reference and bounded_section(name) in collected:
            yield ambiguous(f"{name}, which a linker may define before it drops the section", name)
        is_displaced = name in versioned and target.is_local and not own.version
        if is_displaced and target.referrers and target.visibility == STV.DEFAULT:
            yield ambiguous(f"{name}, which may be merged with a version of itself", name)
        if len({each.is_thread_local for each in (own, *target.losers) if each.type}) > 1:
            yield ambiguous(f"{name}, which is thread-local in only some of its files", name)
