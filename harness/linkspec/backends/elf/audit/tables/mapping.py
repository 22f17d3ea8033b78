"""Mapping symbols, which tell a disassembler where code (`$x`) and data (`$d`) start.

Thousands share one name, and a linker adds its own for the code that it writes. So one is held
against the inputs only where it lies inside an input section.
"""

import re
from bisect import bisect_right

from linkmodel.formats.elf.abi import STB, STT
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.tally import Fault, Faults

_NAME = re.compile(r"\$(?:[xd](?:\..*)?|xrv.*)")
_KINDS = {"x": "code", "d": "data"}


def is_mapping_symbol(symbol: Symbol) -> bool:
    is_named = _NAME.fullmatch(symbol.name) is not None
    return is_named and (symbol.bind, symbol.type) == (STB.LOCAL, STT.NOTYPE)


def check_mapping_symbols(plan: Plan, layout: Layout, output: ElfFile) -> Faults:
    if not (listed := list(filter(is_mapping_symbol, output.symbols))):
        return
    declared: dict[Section, set[tuple[int | None, str]]] = {}
    for file in plan.objects:
        for symbol in filter(is_mapping_symbol, file.symbols):
            if (section := file.section_of(symbol)) and section.is_code:
                entry = layout.address(section, symbol.value), symbol.name[1]
                declared.setdefault(section, set()).add(entry)
    expected = set().union(*declared.values())
    placed = sorted((s for s in declared if s in layout.sections), key=layout.sections.__getitem__)
    starts = [layout.sections[section] for section in placed]
    for symbol in listed:
        host, before = output.section_of(symbol), bisect_right(starts, symbol.value)
        if not (before and host and host.is_code) or (symbol.value, symbol.name[1]) in expected:
            continue
        section = placed[before - 1]
        if starts[before - 1] < symbol.value < (layout.address(section, section.size) or 0):
            said = f"{symbol.name} says that {_KINDS[symbol.name[1]]} starts at {symbol.value:#x}"
            yield Fault("table.symbols", "mapping", f"in .symtab, {said}, and {section} does not")
