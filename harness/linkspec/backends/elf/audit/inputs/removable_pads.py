"""Finds the landing pads that a linker may turn into no-ops under `-z rewrite-endbr`.

A compiler starts every global function with `endbr64`, since another file may take its address. The
linker may remove the pad if no file does. Every other pad must stay, like any other code.
"""

from collections import defaultdict
from functools import lru_cache

from linkmodel.formats.elf.abi import EM, STT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.link.plan import Plan
from linkspec.recover.pattern import Span

ENDBR64 = b"\xf3\x0f\x1e\xfa"
_CALLS = ("R_X86_64_PLT32", "R_X86_64_PLTOFF64")
_LEA = b"\x8d"


@lru_cache(maxsize=1)
def removable_pads(plan: Plan) -> dict[Section, set[Span]]:
    pads: dict[Section, set[Span]] = defaultdict(set)
    if plan.arch.machine != EM.X86_64:
        return pads
    taken = _taken_addresses(plan)
    for target in plan.symbols.values():
        section, start = target.definition.section, target.definition.value
        is_function = target.definition.type == STT.FUNC and (section, start) not in taken
        if section and is_function and section.is_code and section.data.startswith(ENDBR64, start):
            pads[section].add((start, start + len(ENDBR64)))
    return pads


def _taken_addresses(plan: Plan) -> set[tuple[Section | None, int]]:
    command = plan.command
    called = map(plan.symbols.get, (command.entry_name or "", command.init, command.fini))
    roots = (*plan.exports, *filter(None, called))
    taken = {(target.definition.section, target.definition.value) for target in roots}
    for section, file in plan.live.items():
        if not section.is_loaded or is_eh_frame(section):
            continue
        for offset, kind, symbol, addend in section.relocations:
            if plan.arch.relocations[kind].name in _CALLS:
                continue
            definition = plan.targets[file][symbol].definition
            is_by_section = definition.type == STT.SECTION
            taken.add((definition.section, addend if is_by_section else definition.value))
            if is_by_section and section.is_code and section.data.startswith(_LEA, offset - 2):
                taken.add((definition.section, addend + 4))  # Relative to the field's end.
    return taken
