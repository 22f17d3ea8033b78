"""Checks the global symbols and the section groups of an output of `-r`."""

import numpy as np

from linkmodel.formats.elf.abi import SHN, STB, STV
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.formats.elf.tables import wrapped
from linkmodel.link.columns import numbers
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkspec.backends.elf.audit import symbol_attributes as attributes
from linkspec.backends.elf.audit.offsets.search import Search
from linkspec.backends.elf.audit.offsets.sites import Reading
from linkspec.backends.elf.audit.relocatable.relocations import RULE, PartialReader, Pointers
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason


def check_symbols(reader: PartialReader, search: Search) -> Faults:
    plan, output = reader.plan, reader.output
    shared = [symbol for symbol in output.symbols if symbol.bind]  # STB_LOCAL is zero.
    by_name = {symbol.name: symbol for symbol in shared}
    defaults = {name.partition("@@")[0]: s for name, s in by_name.items() if "@@" in name}
    yield from _check_new_definitions(plan, shared)
    if plan.command.define_common and any(symbol.is_common for symbol in shared):
        # This is not a finding, because newer versions of lld ignore the option on purpose.
        message = "COMMON symbols were not allocated, although -d asks for that"
        yield Reason(Code.UNCHECKED_OPTION, message, "-d")
    in_sections = []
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
            yield from _check_definition(plan, target, symbol)
            if definition.section:
                in_sections.append((definition.section, definition, symbol))
        if symbol and symbol.visibility != target.visibility:
            found, wanted = STV(symbol.visibility).name, STV(target.visibility).name
            fault = Fault(RULE, "visibility", f"{name} has visibility {found}, not {wanted}")
            is_hidden = (target.visibility, symbol.visibility) == (STV.INTERNAL, STV.HIDDEN)
            yield fault.exempt("internal-becomes-hidden", when=is_hidden)
    yield from _check_places(reader, search, in_sections)


def _check_places(
    reader: PartialReader, search: Search, pairs: list[tuple[Section, Definition, Symbol]]
) -> Faults:
    """Check that each symbol points to its definition. That also fixes where its section is."""
    if not pairs:
        return
    sections, definitions, symbols = zip(*pairs, strict=True)
    homes = numbers(map(reader.plan.inputs.number_of.__getitem__, sections))
    hosts = numbers(symbol.section_number for symbol in symbols)
    zeros, is_label = np.zeros(len(pairs), np.int64), np.ones(len(pairs), bool)
    before = Pointers(homes, wrapped(each.value for each in definitions), zeros, is_label)
    after = Pointers(hosts, wrapped(symbol.value for symbol in symbols), zeros, is_label)
    reading = Reading(len(pairs))
    reader.compare(reading, before, after, lambda n: _moved(definitions[n], symbols[n]))
    for n in sorted(search.settle(reading).wrong_sites.tolist()):
        yield search.blame(_moved(definitions[n], symbols[n]), sections[n])


def _moved(definition: Definition, symbol: Symbol) -> Fault:
    message = f"{symbol.name} no longer stands for its definition in {definition.file}"
    return Fault(RULE, "moved", message)


def _check_new_definitions(plan: Plan, symbols: list[Symbol]) -> Faults:
    """Report definitions that no input has. They could override or clash with a later link's."""
    own = {t.name for t in plan.symbols.values() if t.definition.kind is not Kind.UNDEFINED}
    for symbol in symbols:
        name = symbol.name.partition("@")[0]
        is_new = symbol.shndx != SHN.UNDEF and name not in own
        if is_new and not attributes.is_linkers_name(plan, name):
            yield Fault(RULE, "new", f"{symbol.name} has become a global definition")


def _check_definition(plan: Plan, target: ResolvedSymbol, symbol: Symbol) -> Faults:
    definition = target.definition
    yield from attributes.compare(RULE, symbol.name, target, symbol, None, definition.size)
    if definition.section:
        return
    if definition.kind is Kind.ABSOLUTE:
        if (symbol.shndx, symbol.value) != (SHN.ABS, definition.value % 256**plan.arch.word_size):
            yield _moved(definition, symbol)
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
            wanted = grouped.get(section) if plan.command.keep_groups else None
            found = signatures.get(search.firm[section].section.number)
            if wanted and found != wanted:
                message = f"{section} has left its group {wanted}"
                yield search.blame(Fault(RULE, "group", message), section)
            elif found and not wanted:
                message = f"{section} has joined the group {found}"
                yield search.blame(Fault(RULE, "group", message), section)
