"""The order of constructors and destructors: by priority, and then in the order of the files.

Start-up code calls each pointer in `.init_array`. `.init_array.00200` has the priority 200, and a
section without a number goes last. `.ctors` and `.dtors` are the older form. They ran backwards, so
their numbers count down from 65535, and the entries of each such section are stored in reverse.
"""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from linkmodel.formats.elf.abi import ARRAY_TYPES
from linkmodel.formats.elf.file import Section
from linkmodel.link.plan import Plan

ArrayName = Literal["preinit", "init", "fini"]

_OLDER_NAMES = {"init": ".ctors", "fini": ".dtors"}
_NO_PRIORITY = 65536


def init_sections(plan: Plan, array: ArrayName) -> list[Section]:
    """Returns an array's input sections, in order (rules layout.init-order and layout.ctors)."""
    name = f".{array}_array"
    if plan.script.places(name):  # Then the array is the output section of that name.
        described = (output for output in plan.script.source.outputs if output.name == name)
        placed = [m for o in described for m in plan.script.members(o) if isinstance(m, Section)]
        return placed + [s for s in plan.live if s.name == name and s not in plan.script.homes]
    alike = (s for s in plan.live if s.name.startswith((name, ".ctors", ".dtors")))
    sections = [s for s in alike if _is_named(s, name) or _is_older(s, array)]
    sections = [section for section in sections if section not in plan.script.homes]
    if any(map(is_reversed, sections)) and _ignores_older(plan):
        sections = [section for section in sections if not is_reversed(section)]
    sections = sorted(sections, key=priority)
    # Compilers stop at 65535, but AddressSanitizer's library has `.init_array.65537`.
    is_late = sections and priority(sections[-1]) > _NO_PRIORITY
    if is_late and plan.dialect("late-priority") == "before":
        sections.sort(key=lambda section: priority(section) == _NO_PRIORITY)
    return sections


def _ignores_older(plan: Plan) -> bool:
    """Whether `.ctors` and `.dtors` stay sections of their own, outside the arrays."""
    if plan.dialect("ctors") == "ignored":
        return True
    has_array = any(s.type in ARRAY_TYPES for file in plan.objects for s in file.sections)
    return not has_array and plan.dialect("ctors-alone") == "ignored"


def must_follow(section: Section, other: Section) -> bool:
    """Whether their priorities put the section after the other, in any dialect."""
    return min(priority(section), _NO_PRIORITY) > priority(other)


def spelt_differently(sections: Sequence[Section]) -> set[Section]:
    """Those whose priority is written in two ways, as in gcc's `.init_array.00101` and clang's
    `.init_array.101`. GNU ld orders them by name and other linkers by file, so either will do."""
    numbered = [s for s in sections if priority(s) != _NO_PRIORITY and not is_reversed(s)]
    spellings = Counter(number for number, _ in {(priority(s), s.name) for s in numbered})
    return {section for section in numbered if spellings[priority(section)] > 1}


def is_reversed(section: Section) -> bool:
    """Whether it is a `.ctors` or `.dtors` section, whose entries run backwards."""
    return any(_is_named(section, name) for name in _OLDER_NAMES.values())


def _is_named(section: Section, name: str) -> bool:
    return section.is_loaded and (section.name == name or section.name.startswith(name + "."))


def _is_older(section: Section, array: ArrayName) -> bool:
    """Whether it is the older form of this array. Those of crtbegin.o and crtend.o do not count, as
    they hold end markers and not functions."""
    is_start_file = re.fullmatch(r"crt(begin|end).?\.o", os.path.basename(section.file))
    return array in _OLDER_NAMES and _is_named(section, _OLDER_NAMES[array]) and not is_start_file


def priority(section: Section) -> int:
    number = section.name.rpartition(".")[2]
    if not number.isdecimal():
        return _NO_PRIORITY
    return 65535 - int(number) if is_reversed(section) else int(number)
