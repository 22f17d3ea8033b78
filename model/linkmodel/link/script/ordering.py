"""The order of the inputs that one rule takes (rules script.placement and script.sort).

It is the order of the link, unless the rule sorts them. Some of it is left to the linker: where
COMMON variables go, and in which order it has taken the members of an archive.
"""

from collections.abc import Callable, Collection, Mapping
from functools import cmp_to_key
from itertools import groupby
from typing import Any

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import InputRule, SectionPattern
from linkmodel.link.resolve.init_arrays import priority
from linkmodel.link.script.choices import Choices
from linkmodel.link.script.matching import archive_and_name, flags_of, name_of
from linkmodel.link.script_plan import Match, Member

_Key = Callable[[Member], Any]
_KEYS: dict[str, _Key] = {
    "name": name_of,
    "alignment": lambda member: -member.align,
    "priority": lambda member: priority(member) if isinstance(member, Section) else 0,
}


@cmp_to_key
def _reversed(one: Any, other: Any) -> int:
    return int(one < other) - int(one > other)


def order_members(
    rule: InputRule,
    members: list[Member],
    matches: Mapping[Member, Match],
    loose_files: Collection[str],
    default_sort: str | None,
    choices: Choices,
) -> tuple[list[Member], list[Member]]:
    """All in the model's order, and those of them that every linker must keep in that order.

    `loose_files` are those whose place in the link is open. `--sort-section` gives a default."""
    patterns = {matches[member].pattern for member in members}
    sorts = {pattern: _sorts(pattern, default_sort) for pattern in patterns}
    groups = _groups(rule)

    def together(member: Member) -> Any:
        file = archive_and_name(member.file) if rule.sorts_files else ()
        return [part for part in file if part], _key(member, sorts[matches[member].pattern])

    def apart(member: Member) -> Any:
        return groups[matches[member].pattern], together(member)

    key = apart
    if len(set(sorts.values())) == 1:
        orders = sorted(members, key=together), sorted(members, key=apart)
        key = (
            together
            if choices.choose("script-sort-patterns", rule.where, *orders) is orders[0]
            else apart
        )
    ordered = sorted(members, key=key)
    if len(set(sorts.values())) > 1 and choices.choose(
        "script-sort-patterns", rule.where, True, False
    ):
        return ordered, []  # GNU ld sorts some into a list that is not sorted.

    fixed: list[Member] = []
    for _, group in groupby(ordered, key):
        equals = [m for m in group if isinstance(m, Section) and not flags_of(m) & SHF.LINK_ORDER]
        if (
            any("priority" in each for each in sorts.values())
            and len(set(map(name_of, equals))) > 1
        ):
            continue  # GNU ld sorts these by name.
        is_one_file = len({member.file for member in equals}) == 1
        fixed += (m for m in equals if is_one_file or m.file not in loose_files)
    return ordered, fixed


def _sorts(pattern: SectionPattern, default: str | None) -> tuple[str, ...]:
    """The default orders what the pattern's own sort leaves equal."""
    if "none" in pattern.sorts:
        return pattern.sorts[: pattern.sorts.index("none")]
    is_open = pattern.sorts in ((), ("name",), ("alignment",)) and default not in pattern.sorts
    if is_open and default in _KEYS and pattern.name not in (".init", ".fini"):
        return (*pattern.sorts, default)
    return pattern.sorts


def _groups(rule: InputRule) -> dict[SectionPattern, int]:
    """Each `SORT` is a group, and so is each run of patterns between two."""
    runs = groupby(rule.patterns, lambda pattern: pattern.group)
    numbered = [(pattern, n) for n, (_, run) in enumerate(runs) for pattern in run]
    return dict(reversed(numbered))


def _key(member: Member, sorts: tuple[str, ...]) -> Any:
    keys = [_KEYS[sort](member) for sort in sorts if sort != "reverse"]
    return _reversed(keys or [name_of(member)]) if "reverse" in sorts else keys
