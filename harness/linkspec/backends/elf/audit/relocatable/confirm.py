"""Confirms a spec's facts about resolution and archive members, for an output of `-r`.

The audit has already compared each definition with its entry in the output's symbol table. What is
left is to ask whether a losing definition, or a member that was not extracted, would have passed
that comparison too. Each function returns None if the fact is proved, and otherwise why it is not.
"""

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import STB
from linkmodel.formats.errors import FormatError
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Definition
from linkspec.backends.elf.audit.inputs.inventory import local_targets

_WRONG = "the output is not what was planned"


def confirm_resolution(plan: Plan, is_wrong: bool, name: str) -> str | None:
    target = plan.symbols.get(name) or next(iter(local_targets(plan, name)), None)
    if target is None:
        return f"no input of the link mentions {name}"
    if is_wrong:
        return _WRONG
    twins = (
        loser
        for loser in target.losers
        if _visible_traits(loser) == _visible_traits(target.definition)
    )
    reasons = (f"its definition in {twin.file} would give the same bytes" for twin in twins)
    return next(reasons, None)


def _visible_traits(definition: Definition) -> tuple[object, ...]:
    """Return all that the output shows of a definition."""
    section, start = definition.section, definition.value
    own = section.data[start : start + definition.size] if section else start
    return definition.kind, definition.bind, definition.size, own


def confirm_member(plan: Plan, is_wrong: bool, output: bytes, name: str, taken: bool) -> str | None:
    data = next((members[name] for members in plan.archives.values() if name in members), None)
    if data is None or taken != any(member.file.name == name for member in plan.members):
        return f"the plan does not say that {name} is {'taken' if taken else 'left out'}"
    if is_wrong:
        return _WRONG
    if taken:
        own = (key for key, target in plan.symbols.items() if target.definition.file == name)
        is_shown = any(confirm_resolution(plan, is_wrong, key) is None for key in own)
    else:
        is_shown = bool(_defined(name, data) - _defined("the output", output))
    return None if is_shown else f"no symbol of the output tells whether it holds {name}"


def _defined(name: str, data: bytes) -> set[str]:
    try:
        return {s.name for s in read_elf(name, data).symbols if s.shndx and s.bind != STB.LOCAL}
    except FormatError:
        return set()
