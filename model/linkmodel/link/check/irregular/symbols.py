"""Symbols that contradict their section or one another, and names that linkers treat specially."""

from operator import attrgetter

from linkmodel.formats.elf.abi import SHF, SHN, STB, STT, STV
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.link.check.irregular.results import (
    LARGEST_ALIGNMENT,
    Irregularities,
    permitted_error,
    unknown_input,
)
from linkmodel.link.errors import ambiguous
from linkmodel.link.inputs.archive import InputArchive
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import (
    bounded_section,
    is_made_by_only_some,
    needs_dso_handle,
)
from linkmodel.link.symbols import Kind, ResolvedSymbol

_RESERVED = (
    *("_GLOBAL_OFFSET_TABLE_", "_DYNAMIC", "_PROCEDURE_LINKAGE_TABLE_", "_TLS_MODULE_BASE_"),
    *("__ehdr_start", "__executable_start"),
)
_OPERATORS = (".sizeof.", ".startof.")
"""gas writes such names for its operators, and only GNU ld defines them."""
_LINK_ONCE = ".gnu.linkonce."
_PC_THUNK = "__x86.get_pc_thunk.bx"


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
            yield unknown_input(message, *users)
        else:
            yield permitted_error(message)


def _fault(file: ElfFile, symbol: Symbol) -> str:
    section, is_local = file.section_of(symbol), symbol.bind == STB.LOCAL
    if is_local and (symbol.shndx == SHN.UNDEF or symbol.is_common):
        return "is local, and has no definition" if symbol.name else ""
    if symbol.is_common:
        is_valid = symbol.value.bit_count() == 1 and symbol.value <= LARGEST_ALIGNMENT
        return "" if is_valid else f"is COMMON with the alignment {symbol.value}"
    if symbol.type == STT.TLS and symbol.shndx and not (section and section.flags & SHF.TLS):
        return "is thread-local, and lies in no thread-local section"
    if symbol.type in (STT.SECTION, STT.FILE) and not is_local:
        return "names a section or a file, and is not local"
    if section and 0 < section.size <= symbol.value and is_mergeable(section):
        return "lies beyond the entries of its mergeable section"
    return ""


def _conflict(plan: Plan, file: ElfFile, index: int) -> str:
    """How a global symbol conflicts with the rest of the link. Empty if it does not."""
    symbol, target = file.symbols[index], plan.targets[file][index]
    section, winner = file.section_of(symbol), target.definition
    if symbol.type and winner.type and (symbol.type == STT.TLS) != (winner.type == STT.TLS):
        return "is thread-local in only some of its files"
    if symbol.shndx and symbol.name in _RESERVED:
        return "is reserved for the linker to define"
    if section is None:
        return ""
    if section.flags & SHF.EXCLUDE and section not in plan.live:
        return "lies in an excluded section"
    is_older_copy = section.name.startswith(_LINK_ONCE) or symbol.name == _PC_THUNK
    if is_older_copy and target.losers and not section.flags & SHF.GROUP:
        return "is one of several copies, as in .gnu.linkonce, and lies in no COMDAT group"
    if section not in plan.discarded:
        return ""
    if symbol.bind == STB.WEAK:
        is_only = winner.kind is Kind.UNDEFINED
        return "is defined weakly, and only in a dropped group" if is_only else ""
    is_grouped = winner.section and winner.section.flags & SHF.GROUP
    if winner.kind is not Kind.UNDEFINED and not is_grouped:
        return "lies in a dropped COMDAT group, and the kept one does not define it"
    return ""


def check_names(plan: Plan) -> Irregularities:
    versioned = {target.name for target in plan.symbols.values() if target.definition.version}
    sections = {section.name for section in plan.inputs.all_sections}
    for target in plan.symbols.values():
        name, own = target.name, target.definition
        if own.kind is Kind.UNDEFINED and _may_be_made(plan, target, sections):
            yield ambiguous(f"{name}, which some linkers define", name)
        if own.is_in_output and own.file and bounded_section(name) in sections:
            yield ambiguous(f"{name} in {own.file}, which some linkers replace", name)
        is_older_copy = own.section and own.section.name.startswith(_LINK_ONCE)
        if own.section and name == _PC_THUNK and target.losers and is_older_copy:
            yield unknown_input(
                f"{own.section}, which lld and mold drop for another copy", own.section
            )
        if _is_hidden_and_undefined(plan, target):
            yield permitted_error(f"{name} is hidden or protected, and no input defines it")
        is_displaced = name in versioned and target.is_local and not own.version
        if is_displaced and target.referrers and target.visibility == STV.DEFAULT:
            yield ambiguous(f"{name}, which may be merged with a version of itself", name)
        definitions = [each for each in (own, *target.losers) if each.is_in_output and each.version]
        # Two strong definitions of one version are duplicates, whichever is the default.
        is_duplicate = all((r.version, r.bind) == (own.version, STB.GLOBAL) for r in definitions)
        if (
            len({(each.version, each.hidden_version) for each in definitions}) > 1
            and not is_duplicate
        ):
            yield ambiguous(f"{name}, whose definitions disagree on its default version", name)
        if len({each.is_thread_local for each in (own, *target.losers) if each.type}) > 1:
            yield ambiguous(f"{name}, which is thread-local in only some of its files", name)
    for target in sorted(plan.copied, key=attrgetter("name")):
        yield from _check_aliases(plan, target)
    for name in plan.command.wrap:
        # lld renames the symbols once they are resolved, and GNU ld renames the references.
        real = plan.symbols.get(f"__real_{name}")
        if real and real.definition.kind is not Kind.UNDEFINED:
            yield ambiguous(f"--wrap of {name}, when {real.name} is defined", name)
    yield from _check_unextracted_members(plan)


def _is_hidden_and_undefined(plan: Plan, target: ResolvedSymbol) -> bool:
    """The gABI demands a definition of such a symbol. If it is unused, only GNU ld insists on
    one."""
    command = plan.command
    if command.output is Output.RELOCATABLE or command.gc_sections or target.weak_reference:
        return False
    is_undefined = target.definition.kind is Kind.UNDEFINED or needs_dso_handle(target, command)
    return is_undefined and target.visibility != STV.DEFAULT and not target.definition.file


def _may_be_made(plan: Plan, target: ResolvedSymbol, sections: set[str]) -> bool:
    """Whether some linker defines this symbol, which the model leaves undefined.

    A linker may define the bounds of a section that is not loaded, or that it later collects."""
    if plan.command.output is Output.RELOCATABLE:
        return False
    if bounded := bounded_section(target.name):
        is_unloaded = any(section.name == bounded for section in plan.live)
        return is_unloaded or (target.weak_reference and bounded in sections)
    is_sometimes_made = is_made_by_only_some(target.name, plan.command)
    return target.name.startswith(_OPERATORS) or (is_sometimes_made and not target.weak_reference)


def _check_aliases(plan: Plan, copied: ResolvedSymbol) -> Irregularities:
    """Some linkers move every name at a copied variable's address, whatever its type."""
    own = copied.definition
    for name, target in plan.symbols.items():
        other = target.definition
        if (other.file, other.value) == (own.file, own.value) and other.type != own.type:
            yield ambiguous(f"{name}, which lies at {copied.name} and has another type", name)


def _check_unextracted_members(plan: Plan) -> Irregularities:
    """Some linkers look up these symbols in archives, though no object refers to them."""
    command = plan.command
    archives = dict.fromkeys(file for file, _ in plan.found if isinstance(file, InputArchive))
    offered = {name for archive in archives for name, _ in archive.index} - plan.symbols.keys()
    asked = [f"__wrap_{name}" for name in command.wrap if name in plan.symbols]
    if command.output is Output.SHARED:
        asked.append("_start")
    for name in sorted(offered.intersection(asked)):
        yield unknown_input(f"{name}, for which some linkers extract a member")
    listed = (error.symbol for error in plan.errors if error.rule == "version.script")
    for name in sorted(offered.intersection(listed)):
        yield ambiguous(f"{name} in the version script, which only an unused member defines", name)
