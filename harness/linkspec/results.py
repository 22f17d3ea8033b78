"""What the checks of a case report."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Finding:
    """One broken rule, or one stated fact that does not hold."""

    rule: str
    """An id in the rule catalogue."""
    message: str
    """One line: where, and what is wrong."""
    details: tuple[str, ...] = ()
    """Further lines, such as `reaches ...` and `should ...`."""
    fact: str | None = None
    """The spec's statement that it contradicts, such as `app.resolves.level` or `run.exit`."""


@dataclass
class Observations:
    """What some checks saw. Who is to blame for a finding is decided later."""

    findings: list[Finding] = field(default_factory=list)
    unchecked_facts: list[str] = field(default_factory=list)
    """Stated facts that nothing could check, each with the reason. The case cannot pass."""
    disagreements: list[str] = field(default_factory=list)
    """Our own witnesses contradict each other, as when the emulator and the CPU differ."""
    notes: list[str] = field(default_factory=list)
    """Checks beyond the stated facts that were not made, each with the reason."""

    def add(self, other: "Observations") -> None:
        self.findings += other.findings
        self.unchecked_facts += other.unchecked_facts
        self.disagreements += other.disagreements
        self.notes += other.notes

    def add_audit(
        self,
        output: str,
        findings: Iterable[Finding],
        notes: Iterable[str],
        unchecked: Mapping[str, int],
        is_one_of_several: bool,
    ) -> None:
        for finding in findings:
            is_vague = is_one_of_several and output not in finding.message
            self.findings.append(
                replace(finding, message=f"{output}: {finding.message}") if is_vague else finding
            )
        self.notes += (f"{output}: {note}" for note in notes)
        self.notes += (
            f"{output}: {n} relocations unchecked: {why}" for why, n in unchecked.items()
        )
