"""Loads the rule catalogue, specs/rules.yaml. Every finding and every shipped spec cites a rule."""

import tomllib
from functools import cache
from typing import Any, Literal, NamedTuple

import yaml

from linkspec.shipped import SPECS


class Citation(NamedTuple):
    """A section of a document that states a rule, or a part of it."""

    document: str
    section: str
    """`document` and `section` are keys of specs/documents.toml."""
    items: str = ""
    """The options or keywords to look for in that section."""

    @property
    def url(self) -> str:
        document = documents()[self.document]
        return f"{document['url']}{document['sections'][self.section][1]}"

    def __str__(self) -> str:
        document = documents()[self.document]
        place = f"{document['name']}, {document['sections'][self.section][0]}"
        return f"{place} ({self.items})" if self.items else place


class Practice(NamedTuple):
    """Behaviour that no cited section states, but that the listed linkers or loaders follow."""

    by: tuple[str, ...]
    part: str = ""
    """The part of the rule that rests on practice. Empty if the whole rule does."""

    def __str__(self) -> str:
        followers = ", ".join(self.by)
        if self.part:
            return f"{self.part}: the practice of {followers}"
        return f"Common practice: {followers}"


class Rule(NamedTuple):
    id: str
    level: Literal["must", "dialect", "free"]
    says: str
    cites: tuple[Citation, ...]
    practice: Practice | None

    @property
    def source(self) -> str:
        return "; ".join(str(each) for each in (*self.cites, self.practice) if each)


@cache
def documents() -> dict[str, dict[str, Any]]:
    return tomllib.loads((SPECS / "documents.toml").read_text())


def _rule(name: str, fields: dict[str, Any]) -> Rule:
    cites = tuple(Citation(*text.split(" ", 2)) for text in fields.get("cites", ()))
    stated = fields.get("practice")
    practice = Practice(tuple(stated["by"]), stated.get("part", "")) if stated else None
    return Rule(name, fields["level"], fields["says"], cites, practice)


RULES: dict[str, Rule] = {
    name: _rule(name, fields)
    for name, fields in yaml.load((SPECS / "rules.yaml").read_bytes(), yaml.CSafeLoader).items()
}
