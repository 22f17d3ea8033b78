"""Helpers for checking a spec's facts against the model's plan, in any format.

A finding here means that the model contradicts the spec, so it is never the linker's fault.
"""

import os
from collections.abc import Iterable, Iterator

from linkspec.facts.wording import listing
from linkspec.results import Finding
from linkspec.spec.file_facts import CommonFacts

Contradictions = Iterator[tuple[str, str, str | None]]
"""Each has the fact, the rule, and what the model says against the fact, if anything."""


def contradicted(name: str, *checks: Contradictions) -> list[Finding]:
    return [
        Finding(rule, f"by the model, {name} {says}", fact=f"{name}.{fact}")
        for check in checks
        for fact, rule, says in check
        if says
    ]


def plain(file: str) -> str:
    """Normalises a file's name: `./libx.a(m.o)` becomes `libx.a(m.o)`."""
    path, bracket, member = file.partition("(")
    return os.path.normpath(path) + bracket + member


def check_members(facts: CommonFacts, members: Iterable[str]) -> Contradictions:
    taken = sorted(map(plain, members))
    if facts.members is not None and taken != sorted(map(plain, facts.members)):
        says = f"takes {listing(taken)}, not {listing(sorted(facts.members))}"
        yield "members", "archive.needed-member", says
