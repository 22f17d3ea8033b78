"""`.symtab`, where an output has one. It may leave out any name, but what it lists must be true."""

from collections import defaultdict

from linkmodel.formats.abi import ET, SHN, STB, STT
from linkmodel.formats.elf import ElfFile, Symbol
from linkmodel.formats.image import Image
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Target
from linkspec.audit.result import Layout
from linkspec.audit.tables_attributes import (
    IN_OBJECTS,
    INVISIBLE,
    compare_attributes,
    is_linkers_name,
    symbol_value,
)
from linkspec.audit.tally import Fault, Faults

_RULE = "table.symbols"


def check_symbol_table(plan: Plan, image: Image, layout: Layout, output: ElfFile) -> Faults:
    namesakes = _definitions_by_name(plan)
    yield from _check_undefined(plan, layout, output)
    for symbol in output.symbols:
        if symbol.shndx == SHN.UNDEF or symbol.type in (STT.SECTION, STT.FILE):
            continue
        name = symbol.name.partition("@")[0]
        targets = [] if is_linkers_name(plan, name) else namesakes.get(name, [])
        if symbol.bind != STB.LOCAL:
            targets = [target for target in targets if target.definition.bind != STB.LOCAL]
        values = [symbol_value(image, layout, target) for target in targets]
        # One that was not placed may be the very one that is meant.
        if (
            not targets
            or None in values
            or any(t.definition.kind not in IN_OBJECTS for t in targets)
        ):
            continue
        readings = (
            [*compare_attributes(target, symbol, value), *_misplacement(output, target, symbol)]
            for target, value in zip(targets, values, strict=True)
        )
        for kind, difference in min(readings, key=len):
            yield Fault(_RULE, kind, f"in .symtab, {symbol.name} {difference}")


def _check_undefined(plan: Plan, layout: Layout, output: ElfFile) -> Faults:
    """A name may be listed twice, and one that `--wrap` diverts may be left over."""
    defined = {s.name.partition("@")[0] for s in output.symbols if s.shndx != SHN.UNDEF}
    for symbol in () if plan.command.wrap else output.symbols:
        target = None if symbol.name in defined else plan.symbols.get(symbol.name)
        if target and target.name not in defined and target.definition.section in layout.sections:
            message = f"in .symtab, {symbol.name} is undefined, though {target.origin} defines it"
            yield Fault(_RULE, "undefined", message)


def _definitions_by_name(plan: Plan) -> dict[str, list[Target]]:
    by_name = defaultdict(list)
    for target in dict.fromkeys(plan.symbols.values()):
        by_name[target.name].append(target)
    for file, targets in plan.targets.items():
        for symbol, target in zip(file.symbols, targets, strict=True):
            if symbol.bind == STB.LOCAL and symbol.type not in (STT.SECTION, STT.FILE):
                by_name[symbol.name].append(target)
    by_name.pop("", None)
    return by_name


def _misplacement(output: ElfFile, target: Target, symbol: Symbol) -> list[tuple[str, str]]:
    differences = []
    is_visible = symbol.bind != STB.LOCAL and symbol.visibility not in INVISIBLE
    if is_visible and target.visibility in INVISIBLE:
        differences.append(("hidden", "is global and visible, though it is hidden"))
    section, home = output.section_of(symbol), target.definition.section
    is_inside_home = home is not None and target.definition.value < home.size
    is_outside = section and not 0 <= symbol.value - section.address < section.size
    # An IFUNC may be listed at its stub, under its resolver's section.
    has_plain_address = target.definition.type not in (STT.TLS, STT.GNU_IFUNC)
    if section and is_outside and is_inside_home and has_plain_address:
        differences.append(("section", f"lies outside its section {section.name}"))
    if is_inside_home and symbol.shndx == SHN.ABS and output.header.type == ET.DYN:
        differences.append(("absolute", "is absolute, though it moves with the load base"))
    return differences
