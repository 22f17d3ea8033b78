"""`.symtab`, where an output has one. It may leave out any name, but what it lists must be true."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice

from linkmodel.formats.elf.abi import ET, SHN, STB, STT
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.formats.elf.image import Image
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.symbol_attributes import (
    IN_OBJECTS,
    INVISIBLE,
    compare_attributes,
    is_linkers_name,
    symbol_size,
    symbol_value,
)
from linkspec.backends.elf.audit.tables.mapping import check_mapping_symbols, is_mapping_symbol
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "table.symbols"
_MOST_NAMESAKES = 64
_NAMELESS = (STT.SECTION, STT.FILE)
_AT_THEIR_ADDRESS = (STT.NOTYPE, STT.OBJECT, STT.FUNC)

_Entry = tuple[str, int, int, int, int]
"""The first fields of a Symbol: name, value, size, binding and type."""


def check_symbol_table(plan: Plan, image: Image, layout: Layout, output: ElfFile) -> Faults:
    namesakes = _definitions_by_name(plan)
    plain = _plain_entries(layout, namesakes)

    @cache
    def by_value(name: str, is_local: bool) -> dict[int | None, list[ResolvedSymbol]]:
        """Empty if an address is unknown. An assembler may give thousands of labels one name."""
        found = defaultdict(list)
        for target in namesakes.get(name, ()):
            if is_local or target.definition.bind != STB.LOCAL:
                is_known = target.definition.kind in IN_OBJECTS
                found[symbol_value(image, layout, target) if is_known else None].append(target)
        # One that was not placed may be the very one that is meant.
        return {} if None in found or is_linkers_name(plan, name) else found

    yield from _check_undefined(plan, layout, output)
    yield from check_mapping_symbols(plan, layout, output)
    for symbol in dict.fromkeys(s for s in output.symbols if not _is_plain(plain, output, s)):
        if symbol.shndx == SHN.UNDEF or symbol.type in _NAMELESS:
            continue
        known = by_value(symbol.name.partition("@")[0], symbol.bind == STB.LOCAL)
        if not known or is_mapping_symbol(symbol):
            continue
        values = [symbol.value] if symbol.value in known else list(islice(known, _MOST_NAMESAKES))
        yield from _best_match(
            _compare(plan, layout, output, target, symbol, value)
            for value in values
            for target in known[value]
        )


def _plain_entries(layout: Layout, namesakes: dict[str, list[ResolvedSymbol]]) -> set[_Entry]:
    """What most linkers list for each definition. Such an entry needs no further comparing."""
    homes = {s: address for s, address in layout.sections.items() if s not in layout.moved}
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
        if target and target.name not in defined and target.definition.section in layout.sections:
            message = f"in .symtab, {symbol.name} is undefined, though {target.origin} defines it"
            yield Fault(_RULE, "undefined", message)


def _definitions_by_name(plan: Plan) -> dict[str, list[ResolvedSymbol]]:
    by_name = defaultdict(list)
    for target in dict.fromkeys(plan.symbols.values()):
        by_name[target.name].append(target)
    local = STB.LOCAL
    for file, targets in plan.targets.items():
        for symbol, target in zip(file.symbols, targets, strict=True):
            if symbol.bind == local and symbol.type not in _NAMELESS:
                by_name[symbol.name].append(target)
    by_name.pop("", None)
    return by_name


def _compare(
    plan: Plan,
    layout: Layout,
    output: ElfFile,
    target: ResolvedSymbol,
    symbol: Symbol,
    value: int | None,
) -> list[Fault]:
    what, size = f"in .symtab, {symbol.name}", symbol_size(plan, layout, target)
    faults = compare_attributes(_RULE, what, target, symbol, value, size)
    if symbol.bind != STB.LOCAL and target.visibility in INVISIBLE:
        is_marked = symbol.visibility in INVISIBLE
        message = f"{what} is global{'' if is_marked else ' and visible'}, though it is hidden"
        faults.append(Fault(_RULE, "hidden", message).exempt("hidden-stays-global", is_marked))
    section, home = output.section_of(symbol), target.definition.section
    is_inside_home = home is not None and target.definition.value < home.size
    if home in layout.moved and home:  # All that followed it may have been deleted.
        is_inside_home = layout.address_of(target) != layout.address(home, home.size)
    is_outside = section and not 0 <= symbol.value - section.address < section.size
    if section and is_outside and is_inside_home and target.definition.type != STT.TLS:
        fault = Fault(_RULE, "section", f"{what} lies outside its section {section.name}")
        faults.append(fault.exempt("ifunc-keeps-section", target.definition.type == STT.GNU_IFUNC))
    if is_inside_home and symbol.shndx == SHN.ABS and output.header.type == ET.DYN:
        message = f"{what} is absolute, though it moves with the load base"
        faults.append(Fault(_RULE, "absolute", message))
    return faults
