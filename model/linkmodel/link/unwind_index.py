"""The unwind index, `.ARM.exidx`: Arm's counterpart of `.eh_frame` and its search table in one.

An entry is two words. The first gives a function's address. The second says how to unwind it: by a
few instructions in the word itself, by a longer description in `.ARM.extab`, or not at all. An
entry applies up to the next entry's address, and the unwinder does a binary search of the table.

Each section of code has its own part of the index, which is kept or dropped with it. The linker
sorts the parts into one table (rule unwind.index). It may drop an entry that repeats the one
before. For code that has no entry it adds one that forbids unwinding, because that code would
otherwise count as part of the previous function.
"""

from collections.abc import Mapping
from struct import Struct
from typing import NamedTuple

from linkmodel.arch.table import Arch, Operand
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.link.plan import Plan

ENTRY = Struct("<II")
CANNOT_UNWIND = 1
IS_INLINE = 1 << 31


class Description(NamedTuple):
    """The place of unwind instructions that are too long for their entry."""

    section: Section
    offset: int


class Entry(NamedTuple):
    offset: int
    """The function's offset in its section."""
    how: int | Description


def index_parts(arch: Arch, sections: Mapping[Section, ElfFile]) -> dict[Section, Section]:
    """The parts of the index among these sections, each with the code that it describes."""
    if arch.unwind_index is None:
        return {}
    kind = arch.unwind_index.section_type
    parts = {s: file.sections for s, file in sections.items() if s.type == kind and s.is_loaded}
    for part, own in parts.items():
        if not 0 < part.link < len(own):
            raise UnsupportedFormat(f"{part} does not say which code it describes")
    return {part: own[part.link] for part, own in parts.items()}


def index_entries(plan: Plan) -> dict[Section, list[Entry]]:
    """Returns the entries for each live section of code that has any, in order of offset."""
    found: dict[Section, list[Entry]] = {}
    for part, code in index_parts(plan.arch, plan.live).items():
        found.setdefault(code, []).extend(_read(plan, part, code))
    return {code: sorted(own, key=lambda e: e.offset) for code, own in found.items() if own}


def _read(plan: Plan, part: Section, code: Section) -> list[Entry]:
    assert plan.arch.unwind_index
    file, rows = plan.live[part], plan.arch.relocations
    # An R_ARM_NONE relocation only names a personality routine, so that it is linked in.
    sites = [r for r in part.relocations if rows[r.type].operand is not Operand.NONE]
    places = {}
    for site in sites:
        symbol = file.symbols[site.symbol]
        if site.type == plan.arch.unwind_index.offset_type and (home := file.section_of(symbol)):
            places[site.offset] = Description(home, symbol.value + site.addend)
    entries = []
    for start in range(0, part.size - ENTRY.size + 1, ENTRY.size):
        function, how = places.get(start), ENTRY.unpack_from(part.data, start)[1]
        description = places.get(start + ENTRY.size // 2)
        is_whole = description.section in plan.live if description else is_self_contained(how)
        if function and function.section is code and is_whole:
            entries.append(Entry(function.offset, description or how))
    if len(places) < len(sites) or len(entries) * ENTRY.size != part.size:
        raise UnsupportedFormat(f"{part} is not a plain list of entries for {code}")
    return entries


def is_self_contained(how: int) -> bool:
    """Whether a second word means the same in any entry, so that equal neighbours can be merged."""
    return how == CANNOT_UNWIND or bool(how & IS_INLINE)
