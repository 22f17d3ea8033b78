"""The global names and the section groups of an output of `-r`, on which a later link decides."""

from linkmodel.formats.elf.abi import SHN, STB, STV
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit import symbol_attributes as attributes
from linkspec.backends.elf.audit.relocatable.relocations import RULE, PartialReader
from linkspec.backends.elf.audit.tables.unloaded_search import Search
from linkspec.backends.elf.audit.tally import Fault, Faults


def check_symbols(reader: PartialReader) -> Faults:
    """A definition also says where its section is, which makes that section firm."""
    plan, output = reader.plan, reader.output
    by_name = {symbol.name: symbol for symbol in output.symbols if symbol.bind != STB.LOCAL}
    defaults = {name.partition("@@")[0]: s for name, s in by_name.items() if "@@" in name}
    yield from _check_new_definitions(plan, output)
    for target in dict.fromkeys(plan.symbols.values()):
        definition = target.definition
        name = attributes.versioned(target.name, definition.version, definition.hidden_version)
        if definition.kind is Kind.UNDEFINED:
            name = attributes.versioned(target.name, target.version, is_hidden=True)
        symbol = by_name.get(name) or defaults.get(name)
        is_dropped = definition.section is not None and definition.section not in plan.live
        if definition.kind is Kind.LINKER or is_dropped:
            continue
        if definition.kind is Kind.UNDEFINED:
            if symbol and (symbol.bind == STB.WEAK) != target.weak_reference:
                became = "strong" if target.weak_reference else "weak"
                yield Fault(RULE, "reference", f"the reference to {name} has become {became}")
        elif symbol is None or symbol.shndx == SHN.UNDEF:
            yield Fault(RULE, "undefined", f"{name} is no longer a global definition")
        else:
            yield from _check_definition(reader, target, symbol)
        if symbol and symbol.visibility != target.visibility:
            found, wanted = STV(symbol.visibility).name, STV(target.visibility).name
            fault = Fault(RULE, "visibility", f"{name} has visibility {found}, not {wanted}")
            is_hidden = (target.visibility, symbol.visibility) == (STV.INTERNAL, STV.HIDDEN)
            yield fault.exempt("internal-becomes-hidden", when=is_hidden)


def _check_new_definitions(plan: Plan, output: ElfFile) -> Faults:
    """A new definition would win over, or clash with, one in a later link."""
    own = {t.name for t in plan.symbols.values() if t.definition.kind is not Kind.UNDEFINED}
    for symbol in output.symbols:
        name = symbol.name.partition("@")[0]
        is_new = symbol.bind != STB.LOCAL and symbol.shndx != SHN.UNDEF and name not in own
        if is_new and not attributes.is_linkers_name(plan, name):
            yield Fault(RULE, "new", f"{symbol.name} has become a global definition")


def _check_definition(reader: PartialReader, target: ResolvedSymbol, symbol: Symbol) -> Faults:
    plan, definition = reader.plan, target.definition
    yield from attributes.compare(RULE, symbol.name, target, symbol, None, definition.size)
    message = f"{symbol.name} no longer stands for its definition in {definition.file}"
    moved = Fault(RULE, "moved", message)
    if definition.section:
        before = symbol._replace(value=definition.value)
        outcome = reader.compare(definition.section, (before, 0), (symbol, 0), moved)
        if isinstance(reader.search.settle(outcome), Fault):
            yield moved
    elif definition.kind is Kind.ABSOLUTE:
        if (symbol.shndx, symbol.value) != (SHN.ABS, definition.value % 256**plan.arch.word_size):
            yield moved
    elif not symbol.is_common:
        if not plan.command.define_common:
            yield Fault(RULE, "common", f"{symbol.name} is no longer COMMON")
    elif symbol.value < definition.align:
        message = f"{symbol.name} has alignment {symbol.value}, not {definition.align}"
        yield Fault("resolution.common-alignment", "align", message)


def check_groups(plan: Plan, output: ElfFile, search: Search) -> Faults:
    signatures = {s.number: g.signature for g in output.groups if g.is_comdat for s in g.sections}
    for file in plan.objects:
        grouped = {s: g.signature for g in file.groups if g.is_comdat for s in g.sections}
        for section in (s for s in file.sections if s in search.firm):
            wanted = grouped.get(section)
            found = signatures.get(search.firm[section].section.number)
            if wanted and found != wanted:
                yield Fault(RULE, "group", f"{section} has left its group {wanted}")
            elif found and not wanted:
                yield Fault(RULE, "group", f"{section} has joined the group {found}")
