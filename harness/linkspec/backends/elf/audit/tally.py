"""The faults that the audit's checks yield, and how they are summarised as findings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from linkspec.results import Bounds, Finding, Observations, Owned, Reason, exempt, summary_of


class Fault(NamedTuple):
    """One instance of a broken rule. A finding may stand for thousands."""

    rule: str
    kind: str
    """Faults of one rule and kind are taken to have one cause."""
    message: str
    details: tuple[str, ...] = ()
    subject: str = ""
    """Identifies the instance in any layout. The default is the message without addresses."""
    exemption: str = ""
    bounds: Bounds | None = None

    def exempt(self, exemption: str, when: object = True) -> "Fault":
        """Mark the fault as tolerated by this entry of specs/exemptions.toml, if `when` is true."""
        return self._replace(exemption=exemption) if when else self


Faults = Iterator[Fault | Reason | Owned]
"""A check also yields a Reason for whatever it leaves unchecked, and the bytes that it owns."""


def summarise(faults: Iterable[Fault | Reason | Owned]) -> Observations:
    """One finding for each kind of fault, and one reason for each exemption that was needed."""
    seen = Observations()
    groups: dict[object, list[Fault]] = {}
    for fault in faults:
        if isinstance(fault, Reason):
            seen.reasons.append(fault)
        elif isinstance(fault, Owned):
            seen.owned.append(fault)
        else:
            groups.setdefault(fault.exemption or (fault.rule, fault.kind), []).append(fault)
    for group in groups.values():
        first, *rest = group
        if first.exemption:
            message = f"{first.message}, and {len(rest)} more like it" if rest else first.message
            seen.reasons.append(exempt(first.exemption, first.rule, message))
        else:
            instances = [
                Finding(
                    f.rule, f.message, f.details, subject=f.subject, kind=f.kind, bounds=f.bounds
                )
                for f in group
            ]
            seen.findings.append(summary_of(instances))
    return seen
