"""Counting what a check judged, and saying once what went wrong many times."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from linkspec.results import Finding


class Fault(NamedTuple):
    """One instance of what may be a thousand."""

    rule: str
    kind: str
    """Faults of one rule and kind are taken to have one cause."""
    message: str
    details: tuple[str, ...] = ()


Faults = Iterator[Fault]


@dataclass
class Tally:
    findings: list[Finding] = field(default_factory=list)
    checked: int = 0
    """Relocations that were judged, right or wrong."""
    unchecked: Counter[str] = field(default_factory=Counter)
    """The other relocations, by reason."""
    notes: list[str] = field(default_factory=list)

    def count(self, outcomes: Iterable[Fault | str | None]) -> list[Fault]:
        """Each relocation is wrong, unchecked for a reason, or right. The wrong are returned."""
        faults = []
        for outcome in outcomes:
            if isinstance(outcome, str):
                self.unchecked[outcome] += 1
                continue
            self.checked += 1
            if outcome:
                faults.append(outcome)
        return faults


def summarise(faults: Iterable[Fault]) -> list[Finding]:
    """The first fault of each kind, with a count of the rest."""
    first: dict[tuple[str, str], Finding] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for rule, kind, message, details in faults:
        first.setdefault((rule, kind), Finding(rule, message, details))
        counts[rule, kind] += 1
    return [
        replace(finding, details=(*finding.details, f"and {counts[key] - 1} more like it"))
        if counts[key] > 1
        else finding
        for key, finding in first.items()
    ]
