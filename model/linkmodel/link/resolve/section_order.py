"""The order that options give to the input sections within one output section.

Without such an option the order is the linker's choice, except that of constructors and of the
pieces of `.init`. With one, constructors of the same priority may change places too.
"""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from linkmodel.formats.elf.file import Section
from linkmodel.link.plan import Plan

_FAMILY = re.compile(
    r"\.(text|data\.rel\.ro|[ls]?rodata|[ls]?data|[ls]?bss|tdata|tbss|gcc_except_table|ARM\.extab)"
    r"(?=\.|$)"
)


def family_of(name: str) -> str | None:
    """The output section that one of this name usually joins, as `.text.f` joins `.text`."""
    family = _FAMILY.match(name)
    return family[0] if family else None


def listed_ranks(plan: Plan) -> dict[Section, int]:
    """`--symbol-ordering-file`: a section's rank is that of the first listed symbol in it."""
    paths = plan.command.requested("symbol-ordering-file")
    if not paths:
        return {}
    names = dict.fromkeys(plan.command.names_listed_in(paths[-1]))
    position = {name: rank for rank, name in enumerate(names)}
    ranks: dict[Section, int] = {}
    for file in plan.objects:
        for index, symbol in enumerate(file.symbols):
            if (rank := position.get(symbol.name)) is None or not symbol.shndx:
                continue
            section = plan.targets[file][index].definition.section
            if section and section in plan.live:
                ranks[section] = min(rank, ranks.get(section, rank))
    return ranks


def shuffles_of(plan: Plan, section: Section) -> tuple[str, ...]:
    """The values of `--shuffle-sections` that apply to it: `PATTERN=SEED`, or only a seed."""
    values = plan.command.requested("shuffle-sections")
    return tuple(v for v in values if fnmatchcase(section.name, v.rpartition("=")[0] or "*"))


def movable_constructors(plan: Plan) -> Callable[[Section], bool]:
    """Returns a test of whether an option may reorder a section of an init array."""
    listed, is_by_alignment = listed_ranks(plan), plan.command.sort_section == "alignment"
    return lambda section: (
        section in listed
        or bool(shuffles_of(plan, section))
        or (is_by_alignment and section.align != plan.arch.word_size)
    )
