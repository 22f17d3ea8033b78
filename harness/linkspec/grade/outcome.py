"""The outcome of one case with one submission, before any points are given."""

import re
from dataclasses import dataclass
from enum import StrEnum

from linkspec.results import Finding

_LONGEST_EXCERPT = 2000
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    BLOCKED = "blocked"
    """It earns nothing, and an earlier case's failure should be fixed first."""
    NOT_RUN = "not-run"
    """It earns nothing, as the submission does not build, or only hangs."""
    UNGRADED = "ungraded"
    """Through no fault of the student's. Its points are neither earned nor lost."""


@dataclass(frozen=True)
class Call:
    """One call of the submission."""

    arguments: tuple[str, ...]
    ending: str
    said: str
    """An excerpt of its stderr and stdout."""


@dataclass(frozen=True)
class CaseOutcome:
    status: Status
    findings: tuple[Finding, ...] = ()
    reason: str = ""
    calls: tuple[Call, ...] = ()
    hung: bool = False
    wrote_no_elf: bool = False
    """A link succeeded, and its output is not an ELF file."""
    lacked: bool = False
    """It missed a program, a library or a module, which may yet be installed."""
    cpu_seconds: float = 0
    """The submission's own."""

    @property
    def may_change(self) -> bool:
        """Whether the next run should try it again, even if its inputs are the same."""
        return self.lacked or self.status is Status.UNGRADED


def excerpt(said: bytes) -> str:
    """Both ends of a long text, as a linker's last words often matter most."""
    half = _LONGEST_EXCERPT // 2
    if len(said) > _LONGEST_EXCERPT:
        said = b"%b\n[%d bytes left out]\n%b" % (said[:half], len(said) - 2 * half, said[-half:])
    return _COLOUR.sub("", said.decode(errors="replace")).strip()
