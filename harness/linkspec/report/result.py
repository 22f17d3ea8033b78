"""The result of one case or one audited link, and what a run's results add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from linkspec.report.pictures import Pictures
from linkspec.results import Finding

FOR_OTHER_CPUS = "the spec is for "
"""How the reason for such a skip starts."""


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    XFAIL = "xfail"
    XPASS = "xpass"
    ERROR = "error"
    SKIP = "skip"


@dataclass(frozen=True)
class Result:
    id: str
    linker: str
    arch: str
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    reasons: tuple[str, ...] = ()
    """Why it is a skip, an error, an xfail or an xpass."""
    notes: tuple[str, ...] = ()
    """What was left unchecked, beyond the stated facts."""
    title: str = ""
    rule: str | None = None
    again: str = ""
    """The command that repeats it."""
    dialect: Mapping[str, str] = field(default_factory=dict)
    """The linker's answers that it depended on."""
    checked: int = 0
    unchecked: int = 0
    """Relocations."""
    known: Mapping[int, str] = field(default_factory=dict)
    """The findings that are known failures, by position, each with its reason."""
    unanswered: tuple[str, ...] = ()
    """The choices that it depended on, and whose probes could not tell."""
    marks: tuple[str, ...] = ()
    """How the linker signed the outputs."""
    pictures: Pictures | None = None
    format: str = "elf"

    @property
    def is_for_other_cpus(self) -> bool:
        """Nothing is missing, so it is counted apart from the skips that a user could mend."""
        return self.verdict is Verdict.SKIP and "".join(self.reasons).startswith(FOR_OTHER_CPUS)

    @property
    def label(self) -> str:
        """One run may have a case of Mach-O or PE for several CPUs."""
        return self.id if self.format == "elf" else f"{self.id} ({self.arch})"


def elf_cpus(results: Sequence[Result]) -> set[str]:
    """A run has one, whatever CPUs its Mach-O and PE cases are for."""
    return {result.arch for result in results if result.format == "elf"} - {""}


def idle_linkers(results: Sequence[Result]) -> list[str]:
    """Those of which nothing was judged."""
    judged = {r.linker for r in results if r.verdict not in (Verdict.SKIP, Verdict.ERROR)}
    return [name for name in dict.fromkeys(r.linker for r in results) if name not in judged]


def exit_status(results: Sequence[Result]) -> int:
    verdicts = {result.verdict for result in results}
    if Verdict.ERROR in verdicts or not results or idle_linkers(results):
        return 2
    return 1 if verdicts & {Verdict.FAIL, Verdict.XPASS} else 0
