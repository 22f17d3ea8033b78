"""Counting what a check judged, and saying once what went wrong many times."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from linkspec.results import AuditResult, Finding, mask_addresses


class Fault(NamedTuple):
    """One instance of what may be a thousand."""

    rule: str
    kind: str
    """Faults of one rule and kind are taken to have one cause."""
    message: str
    details: tuple[str, ...] = ()
    subject: str = ""
    """What it is about. By default its message tells it from the others."""


Faults = Iterator[Fault]


class Tally(AuditResult):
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
    groups: dict[tuple[str, str], list[Fault]] = {}
    for fault in faults:
        groups.setdefault((fault.rule, fault.kind), []).append(fault)
    findings = []
    for first, *rest in groups.values():
        details = (*first.details, f"and {len(rest)} more like it") if rest else first.details
        subjects = tuple(each.subject or mask_addresses(each.message) for each in (first, *rest))
        findings.append(Finding(first.rule, first.message, details, subjects=subjects))
    return findings
