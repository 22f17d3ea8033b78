"""The outcome of one case with one submission, before any points are given."""

import re
from dataclasses import dataclass
from enum import StrEnum

from linkspec.results import Finding
from linkspec.sandbox.needs import Needs
from linkspec.toolchain.process import Finished

_LONGEST_EXCERPT = 2000
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    BLOCKED = "blocked"
    """The case earns nothing, for the same cause as an earlier case."""
    NOT_RUN = "not-run"
    """The case earns nothing, because the submission does not build, or always hangs."""
    UNGRADED = "ungraded"
    """The case could not be judged, through no fault of the student. Its points are neither earned
    nor lost."""


@dataclass(frozen=True)
class Refusal(Finished):
    """An ending that counts as refusing the link. `account` describes it better than its status."""

    account: str = ""

    @property
    def ending(self) -> str:
        return self.account


@dataclass(frozen=True)
class Call:
    """One call of the submission."""

    arguments: tuple[str, ...]
    ending: str
    said: str
    """An excerpt of its stderr and stdout."""


@dataclass(frozen=True)
class Stop:
    """How a link that gave no output ended."""

    verb: str
    """Such as `refuses` or `crashes on`."""
    words: str
    """The last line that the linker printed, without the names and numbers that vary."""


@dataclass(frozen=True)
class CaseOutcome:
    status: Status
    findings: tuple[Finding, ...] = ()
    reason: str = ""
    calls: tuple[Call, ...] = ()
    of_form: tuple[Finding, ...] = ()
    """Faults that leave the program right, and that this case does not charge."""
    headers: str = ""
    """The output's program headers as a table, if a finding is about them."""
    stop: Stop | None = None
    hung: bool = False
    stalled: bool = False
    """Whether it was stopped with CPU time left, for which the machine may be to blame."""
    wrote_no_elf: bool = False
    """Whether a link succeeded with an output that is not an ELF file."""
    lacked: bool = False
    """Whether it could not find a program, a library or a module, which may yet be installed."""
    lacked_library: str = ""
    """The error message, if what it could not find was a library or a module."""
    cpu_seconds: float = 0
    """The CPU time that the submission itself used."""
    needs: Needs | None = None
    """Set only in the outcome of installing a submission. It decides which files the submission
    sees."""
    guessed_program: str = ""
    """Set only in the outcome of installing a folder that has no program of an expected name."""

    @property
    def may_change(self) -> bool:
        """Whether the next run should try it again, even if its inputs are the same."""
        return self.lacked or self.stalled or self.status is Status.UNGRADED


def excerpt(said: bytes) -> str:
    """Shorten a long text to its two ends, as a linker's last lines often matter most."""
    half = _LONGEST_EXCERPT // 2
    if len(said) > _LONGEST_EXCERPT:
        said = b"%b\n[%d bytes left out]\n%b" % (said[:half], len(said) - 2 * half, said[-half:])
    return _COLOUR.sub("", said.decode(errors="replace")).strip()
