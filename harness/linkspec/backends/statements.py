"""Going through the statements about one file, each of which a format checks in its own terms."""

from collections.abc import Mapping

from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.errors import Unsupported
from linkspec.backends.elf.facts import wording
from linkspec.results import Finding, Observations

_STATED_WHOLE = ("header", "needed")


def check_statements(
    name: str, facts: object, checks: object, rules: Mapping[str, str]
) -> Observations:
    """`rules` has the keys to check. For each, `checks` has a method that returns a complaint or
    None. It takes an entry's name or number, and what is stated of it."""
    seen = Observations()
    for key, rule in rules.items():
        stated = getattr(facts, key)
        statements: list[tuple[object, ...]] = [(stated,)] * (stated is not None)
        if key not in _STATED_WHOLE:
            statements = [*(stated.items() if isinstance(stated, dict) else enumerate(stated))]
        for statement in statements:
            fact = ".".join(map(str, (name, key, *statement[:-1])))
            try:
                if complaint := getattr(checks, key)(*statement):
                    seen.findings.append(Finding(rule, f"{name} {complaint}", fact=fact))
            except (UnsupportedFormat, Unsupported) as reason:
                seen.leave_fact(fact, f"beyond the model: {reason}")
            except FormatError as damage:
                seen.findings.append(Finding(rule, str(damage), fact=fact))
    return seen


def among(what: str, stated: object, candidates: list[list[str]]) -> str | None:
    """`candidates` has, for each entry of that name, how it differs from what is stated."""
    if stated == "absent":
        return f"has {what}, which should be absent" if candidates else None
    if not candidates:
        return f"lacks {what}"
    return f"has {what} with {wrong}" if (wrong := wording.closest(candidates)) else None
