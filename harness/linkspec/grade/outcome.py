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
    """It earns nothing, for the same cause as an earlier case."""
    NOT_RUN = "not-run"
    """It earns nothing, as the submission does not build, or only hangs."""
    UNGRADED = "ungraded"
    """Through no fault of the student's. Its points are neither earned nor lost."""


@dataclass(frozen=True)
class Refusal(Finished):
    """An ending that counts as refusing the link, and that its exit status would misdescribe."""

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
    """How a link ended that gave no output."""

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
    """It was stopped though it had CPU time left, which the machine may be to blame for."""
    wrote_no_elf: bool = False
    """A link succeeded, and its output is not an ELF file."""
    lacked: bool = False
    """It missed a program, a library or a module, which may yet be installed."""
    lacked_library: str = ""
    """The message, if that was a library or a module."""
    cpu_seconds: float = 0
    """The submission's own."""
    needs: Needs | None = None
    """Of an installation: which files the submission sees."""

    @property
    def may_change(self) -> bool:
        """Whether the next run should try it again, even if its inputs are the same."""
        return self.lacked or self.stalled or self.status is Status.UNGRADED


def excerpt(said: bytes) -> str:
    """Both ends of a long text, as a linker's last words often matter most."""
    half = _LONGEST_EXCERPT // 2
    if len(said) > _LONGEST_EXCERPT:
        said = b"%b\n[%d bytes left out]\n%b" % (said[:half], len(said) - 2 * half, said[-half:])
    return _COLOUR.sub("", said.decode(errors="replace")).strip()
