"""Generates the manual's pages of rules and of exemptions.

Run as a module, this prints docs/reference/rules.md. With the argument `exemptions`, it prints
docs/reference/exemptions.md.
"""

import sys
import tomllib
from collections import defaultdict
from itertools import groupby
from typing import Any

from linkspec.rules import RULES, Rule, documents
from linkspec.shipped import SPECS
from linkspec.spec.address import split_address
from linkspec.spec.discover import find_specs
from linkspec.spec.load import load_spec

_HEAD = """\
# Rules

Every finding and every shipped spec names a rule, by an id that does not change. This page is made
from [`specs/rules.yaml`](../../specs/rules.yaml) and the specs by
`python -m linkspec.rules_page > docs/reference/rules.md`.

| Level | Meaning |
|---|---|
| must | An ABI or a manual demands it, or programs depend on a common practice. Each has a spec |
| dialect | Sound linkers differ, and programs can tell; see [dialects](../dialects.md) |
| free | Only the meaning counts |

A rule's specs are those that are about it. The audit holds every output against all the rules.

A rule's source is the sections of the [documents](#documents) that state it. What no section states
is marked as *practice*, with the linkers or loaders that follow it. That is known from their
sources or from the suite's results. It holds for their newest versions, apart from their listed
[bugs](bugs.md). The reading of the documents is model-made.
"""
_EXEMPTIONS_HEAD = """\
# Exemptions

An exemption lets an output pass that breaks a rule in one particular way, because a real linker
does so. A result names each exemption that it needed, under `exemptions` in JSON and in a note
with `-v`. To add one, see [Contributing](../../CONTRIBUTING.md#add-an-exemption).

This page is made from [`specs/exemptions.toml`](../../specs/exemptions.toml) by
`python -m linkspec.rules_page exemptions > docs/reference/exemptions.md`.

| Exemption | Relaxes | Reason | Source | Linkers | Spec |
|---|---|---|---|---|---|"""


def load_exemptions() -> dict[str, dict[str, Any]]:
    """Read specs/exemptions.toml. An audit never does, as checks name exemptions only by id."""
    return tomllib.loads((SPECS / "exemptions.toml").read_text())


def exemptions_page() -> str:
    lines = [_EXEMPTIONS_HEAD]
    for name, entry in load_exemptions().items():
        rules = ", ".join(f"`{rule}`" for rule in entry["rules"])
        linkers = f"{', '.join(entry['linkers'])} ({entry.get('arch', 'x86_64')})"
        spec = f"[{entry['spec']}](../../specs/{entry['spec'].partition('+')[0]}.yaml)"
        cells = f"`{name}`", rules, _plain(entry["reason"]), _plain(entry["source"]), linkers, spec
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def specs_by_rule() -> dict[str | None, list[str]]:
    """Return the names of the shipped spec files, without suffix, by the rule that each tests."""
    found: dict[str | None, dict[str, None]] = defaultdict(dict)
    for case in find_specs([SPECS]):
        file = split_address(case.path)[0].relative_to(SPECS)
        found[load_spec(case.path).rule][file.with_suffix("").as_posix()] = None
    return {rule: list(files) for rule, files in found.items()}


def rules_page(specs: dict[str | None, list[str]]) -> str:
    areas = list(dict.fromkeys(map(_area, RULES)))
    lines = [_HEAD]
    for area, names in groupby(sorted(RULES, key=lambda name: areas.index(_area(name))), _area):
        lines += [f"## {area}\n", "| Rule | Level | Says | Source | Specs |\n|---|---|---|---|---|"]
        for rule in (RULES[name] for name in names):
            links = ", ".join(
                f"[{name}](../../specs/{name}.yaml)" for name in specs.get(rule.id, ())
            )
            says, source = _plain(rule.says), _linked_source(rule)
            lines.append(f"| `{rule.id}` | {rule.level} | {says} | {source} | {links} |")
        lines.append("")
    lines += ["## Documents\n", "| Cited as | Document | Edition that was read |\n|---|---|---|"]
    for each in documents().values():
        lines.append(f"| {each['name']} | [{each['title']}]({each['url']}) | {each['edition']} |")
    return "\n".join(lines) + "\n"


def _linked_source(rule: Rule) -> str:
    parts = [f"[{_plain(str(citation))}]({citation.url})" for citation in rule.cites]
    if rule.practice:
        parts.append(_plain(str(rule.practice)))
    return ". ".join(parts)


def _area(rule: str) -> str:
    return rule.partition(".")[0]


def _plain(text: str) -> str:
    """Escape text for Markdown, which would read `__start_x and __stop_x` as emphasis."""
    return "".join("\\" + letter if letter in "_*|<" else letter for letter in text)


if __name__ == "__main__":
    print(exemptions_page() if "exemptions" in sys.argv else rules_page(specs_by_rule()), end="")
