"""The order of the inputs that one rule takes (rules script.placement and script.sort).

They keep the order of the link, unless the rule sorts them. Two things are left to the linker: the
order of COMMON symbols, and the order in which it extracts an archive's members.
"""

from collections.abc import Collection, Mapping
from functools import cmp_to_key
from itertools import groupby
from typing import Any, NamedTuple

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import InputRule, SectionPattern
from linkmodel.link.resolve.init_arrays import priority
from linkmodel.link.script.choices import Choices
from linkmodel.link.script.matching import archive_and_name, name_of
from linkmodel.link.script_plan import Member

_SORTS = ("name", "alignment")
"""The sort keys that `--sort-section` can ask for."""


class Order(NamedTuple):
    loose_files: Collection[str]
    """The files whose position in the link order depends on the linker."""
    own_aligns: Mapping[Member, int]
    default_sort: str | None
    choices: Choices

    def of(
        self, rule: InputRule, patterns: Mapping[Member, SectionPattern]
    ) -> tuple[list[Member], list[Member]]:
        """The rule's inputs in the model's order, and those that every linker must keep in that
        order.

        `patterns` has each input with the pattern that it matches."""
        members = list(patterns)
        sorts = {pattern: self._sorts(pattern) for pattern in set(patterns.values())}
        groups, is_mixed = _groups(rule), len(set(sorts.values())) > 1

        def together(member: Member) -> Any:
            file = archive_and_name(member.file) if rule.sorts_files else ()
            return [part for part in file if part], self._key(member, sorts[patterns[member]])

        def apart(member: Member) -> Any:
            return groups[patterns[member]], together(member)

        is_same = not is_mixed and sorted(members, key=together) == sorted(members, key=apart)
        is_together = self.choices.choose("script-sort-patterns", rule.where, not is_same, False)
        if is_together and is_mixed:  # GNU ld then inserts the sorted inputs among the unsorted.
            return sorted(members, key=apart), []
        key = together if is_together else apart
        ordered = sorted(members, key=key)
        by_priority = any("priority" in each for each in sorts.values())
        fixed: list[Member] = []
        for _, group in groupby(ordered, key):
            equals = [m for m in group if isinstance(m, Section) and not m.flags & SHF.LINK_ORDER]
            if by_priority and len({m.name for m in equals}) > 1:
                continue  # GNU ld sorts these by name.
            is_one_file = len({member.file for member in equals}) == 1
            fixed += (m for m in equals if is_one_file or m.file not in self.loose_files)
        return ordered, fixed

    def _sorts(self, pattern: SectionPattern) -> tuple[str, ...]:
        """The pattern's sort keys. `--sort-section` adds one to break ties."""
        own, default = pattern.sorts, self.default_sort or ""
        if "none" in own:
            return own[: own.index("none")]
        is_open = own in ((), ("name",), ("alignment",)) and default not in own
        if is_open and default in _SORTS and pattern.name not in (".init", ".fini"):
            return (*own, default)
        return own

    def _key(self, member: Member, sorts: tuple[str, ...]) -> Any:
        keys: list[int | str] = []
        for sort in sorts:
            if sort == "name" or sorts == ("reverse",):
                keys.append(name_of(member))
            elif sort == "alignment":
                keys.append(-self.own_aligns.get(member, member.align))
            elif sort == "priority":
                keys.append(priority(member) if isinstance(member, Section) else 0)
        return _reversed(keys) if "reverse" in sorts else keys


@cmp_to_key
def _reversed(one: Any, other: Any) -> int:
    return int(one < other) - int(one > other)


def _groups(rule: InputRule) -> dict[SectionPattern, int]:
    """Each `SORT` is a group, and so is each run of patterns between two."""
    runs = groupby(rule.patterns, lambda pattern: pattern.group)
    numbered = [(pattern, n) for n, (_, run) in enumerate(runs) for pattern in run]
    return dict(reversed(numbered))
