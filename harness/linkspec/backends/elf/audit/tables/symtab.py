"""`.symtab`, where an output has one. It may leave out any name, but what it lists must be true."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice

from linkmodel.formats.elf.abi import ET, SHN, STB, STT
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.backends.elf.audit import symbol_attributes as attributes
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.symbol_attributes import IN_OBJECTS, INVISIBLE, Linked
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "table.symbols"
_MOST_NAMESAKES = 64
_NAMELESS = (STT.SECTION, STT.FILE)
_AT_THEIR_ADDRESS = (STT.NOTYPE, STT.OBJECT, STT.FUNC)
_MAPPING_NAME = re.compile(r"\$(?:[xd](?:\..*)?|xrv.*)")
_MAPPED = {"x": "code", "d": "data"}

_Entry = tuple[str, int, int, int, int]
"""The first fields of a Symbol: name, value, size, binding and type."""


def check_symbol_table(linked: Linked, output: ElfFile) -> Faults:
    plan, layout, namesakes = linked.plan, linked.layout, _definitions_by_name(linked)
    plain = _plain_entries(layout, namesakes)

    @cache
    def by_value(name: str, is_local: bool) -> dict[int | None, list[ResolvedSymbol]]:
        """Empty if an address is unknown. An assembler may give thousands of labels one name."""
        found = defaultdict(list)
        for target in namesakes.get(name, ()):
            if is_local or target.definition.bind != STB.LOCAL:
                is_known = target.definition.kind in IN_OBJECTS
                found[linked.value_of(target) if is_known else None].append(target)
        # One that was not placed may be the very one that is meant.
        return {} if None in found or attributes.is_linkers_name(plan, name) else found

    yield from _check_undefined(plan, layout, output)
    yield from _check_mapping_symbols(plan, layout, output)
    for symbol in dict.fromkeys(s for s in output.symbols if not _is_plain(plain, output, s)):
        if symbol.shndx == SHN.UNDEF or symbol.type in _NAMELESS:
            continue
        known = by_value(symbol.name.partition("@")[0], symbol.bind == STB.LOCAL)
        if not known or _is_mapping_symbol(symbol):
            continue
        values = [symbol.value] if symbol.value in known else list(islice(known, _MOST_NAMESAKES))
        targets = (target for value in values for target in known[value])
        yield from _best_match(_compare(linked, output, target, symbol) for target in targets)


def _plain_entries(layout: Layout, namesakes: dict[str, list[ResolvedSymbol]]) -> set[_Entry]:
    """What most linkers list for each definition. Such an entry needs no further comparing."""
    homes = {s: address for s, address in layout.placed_sections() if not s.may_shrink}
    entries = set()
    for name, targets in namesakes.items():
        for target in targets:
            own = target.definition
            is_plain = own.type in _AT_THEIR_ADDRESS and "@" not in name
            if is_plain and own.section and own.section in homes:
                bind = STB.LOCAL if target.visibility in INVISIBLE else own.bind
                entries.add((name, homes[own.section] + own.value, own.size, bind, own.type))
    return entries


def _is_plain(entries: set[_Entry], output: ElfFile, symbol: Symbol) -> bool:
    section = output.section_of(symbol) if symbol[:5] in entries else None
    return section is not None and 0 <= symbol.value - section.address < section.size


def _best_match(candidates: Iterable[list[Fault]]) -> list[Fault]:
    """Of several definitions with its name, an entry stands for the one that it describes best."""
    wrong = []
    for faults in candidates:
        if not faults:
            return []
        wrong.append(faults)
    return min(wrong, key=lambda faults: sum(not fault.exemption for fault in faults))


def _check_undefined(plan: Plan, layout: Layout, output: ElfFile) -> Faults:
    defined = {s.name.partition("@")[0] for s in output.symbols if s.shndx}
    for symbol in output.symbols:
        target = None if symbol.name in defined else plan.symbols.get(symbol.name)
        home = target and target.name not in defined and target.definition.section
        if target and home and layout.address(home) is not None:
            message = f"in .symtab, {symbol.name} is undefined, though {target.origin} defines it"
            yield Fault(_RULE, "undefined", message)


def _definitions_by_name(linked: Linked) -> dict[str, list[ResolvedSymbol]]:
    by_name = linked.globals_by_name()
    local = STB.LOCAL
    for file, targets in linked.plan.targets.items():
        for symbol, target in zip(file.symbols, targets, strict=True):
            if symbol.bind == local and symbol.type not in _NAMELESS:
                by_name[symbol.name].append(target)
    by_name.pop("", None)
    return by_name


def _compare(linked: Linked, file: ElfFile, target: ResolvedSymbol, symbol: Symbol) -> list[Fault]:
    what, layout = f"in .symtab, {symbol.name}", linked.layout
    value, size = linked.value_of(target), linked.size_of(target)
    faults = attributes.compare(_RULE, what, target, symbol, value, size)
    if symbol.bind != STB.LOCAL and target.visibility in INVISIBLE:
        is_marked = symbol.visibility in INVISIBLE
        message = f"{what} is global{'' if is_marked else ' and visible'}, though it is hidden"
        faults.append(Fault(_RULE, "hidden", message).exempt("hidden-stays-global", is_marked))
    section, home = file.section_of(symbol), target.definition.section
    is_inside_home = home is not None and target.definition.value < home.size
    if home and layout.size(home) != home.size:  # All that followed it may have been deleted.
        is_inside_home = layout.address_of(target) != layout.address(home, home.size)
    is_outside = section and not 0 <= symbol.value - section.address < section.size
    if section and is_outside and is_inside_home and target.definition.type != STT.TLS:
        fault = Fault(_RULE, "section", f"{what} lies outside its section {section.name}")
        faults.append(fault.exempt("ifunc-keeps-section", target.definition.type == STT.GNU_IFUNC))
    if is_inside_home and symbol.shndx == SHN.ABS and file.header.type == ET.DYN:
        message = f"{what} is absolute, though it moves with the load base"
        faults.append(Fault(_RULE, "absolute", message))
    return faults


def _is_mapping_symbol(symbol: Symbol) -> bool:
    """It tells a disassembler where code (`$x`) or data (`$d`) starts."""
    is_named = _MAPPING_NAME.fullmatch(symbol.name) is not None
    return is_named and (symbol.bind, symbol.type) == (STB.LOCAL, STT.NOTYPE)


def _check_mapping_symbols(plan: Plan, layout: Layout, output: ElfFile) -> Faults:
    """Thousands share one name, and a linker adds its own for the code that it writes. So one is
    held against the inputs only where it lies inside an input section."""
    if not (listed := list(filter(_is_mapping_symbol, output.symbols))):
        return
    declared: dict[Section, set[tuple[int | None, str]]] = {}
    for file in plan.objects:
        for symbol in filter(_is_mapping_symbol, file.symbols):
            if (section := file.section_of(symbol)) and section.is_code:
                entry = layout.address(section, symbol.value), symbol.name[1]
                declared.setdefault(section, set()).add(entry)
    expected = set().union(*declared.values())
    homes = dict(layout.placed_sections())
    placed = sorted((s for s in declared if s in homes), key=homes.__getitem__)
    starts = [homes[section] for section in placed]
    for symbol in listed:
        host, before = output.section_of(symbol), bisect_right(starts, symbol.value)
        if not (before and host and host.is_code) or (symbol.value, symbol.name[1]) in expected:
            continue
        section = placed[before - 1]
        if starts[before - 1] < symbol.value < (layout.address(section, section.size) or 0):
            said = f"{symbol.name} says that {_MAPPED[symbol.name[1]]} starts at {symbol.value:#x}"
            yield Fault(_RULE, "mapping", f"in .symtab, {said}, and {section} does not")
