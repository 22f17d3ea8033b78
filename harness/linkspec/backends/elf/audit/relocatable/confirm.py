"""Stated facts about an output of `-r`, where the symbol table decides resolution.

The check of such an output has compared each definition with the symbol that stands for it. What
is left to ask is whether a loser, or a member that was left out, would have passed as well.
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
    twins = (loser for loser in target.losers if _looks(loser) == _looks(target.definition))
    reasons = (f"its definition in {twin.file} would give the same bytes" for twin in twins)
    return next(reasons, None)


def _looks(definition: Definition) -> tuple[object, ...]:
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
