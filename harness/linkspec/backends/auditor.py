"""The part of a backend that judges one link.

It imports nothing about specs, which keeps the start-up of `linkspec audit` short.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from linkmodel.link.errors import LinkError, Unsupported
from linkmodel.link.options.command import Reader
from linkspec.results import AuditResult, Finding, Observations, Reason
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished

REFUSED = "link.sound-link-succeeds"
NO_OUTPUT = Finding(REFUSED, "the linker exited with 0 but wrote no output")


class Decided(Unsupported):
    """Raised in place of returning a plan, when planning has already settled the result.

    `seen` is then all that is reported, whatever the linker wrote and however it exited."""

    def __init__(self, seen: Observations) -> None:
        super().__init__(*(finding.message for finding in seen.findings), *map(str, seen.reasons))
        self.seen = seen


class Planned(Protocol):
    """What the judge needs of a plan, in any file format."""

    @property
    def errors(self) -> Sequence[LinkError]: ...

    @property
    def permitted_errors(self) -> Sequence[LinkError]: ...


Plan = TypeVar("Plan", bound=Planned)
Audit = TypeVar("Audit", bound=AuditResult)


class Request(NamedTuple):
    """What a linker was asked to do."""

    arguments: Sequence[str]
    directory: Path
    read: Reader
    """Reads a file as it was when the link began."""


class Change(Enum):
    """How a control link differs from the link that it repeats."""

    WITHOUT_UNKNOWNS = auto()
    """The options that the model does not understand are removed."""
    WITHOUT_EXCUSES = auto()
    """The causes of permitted errors and `--fatal-warnings` are removed too, so the link must
    succeed."""
    WITHOUT_RELAXATION = auto()
    """`--no-relax` is added."""
    DESPITE_ERRORS = auto()
    """`--noinhibit-exec` is added, so that the linker writes an output despite its errors. The plan
    is made without that option."""


class LinkCopy(NamedTuple):
    """A control link that is ready to be run, with its plan."""

    request: Request
    plan: Any
    output: Path
    added: Sequence[str]
    """The options that the original link did not have."""


@dataclass(frozen=True)
class Auditor(Generic[Plan, Audit]):
    """The functions with which the judge examines one link in a given file format."""

    audit: Callable[[Plan, bytes], Audit]
    audit_without_plan: Callable[[Request, bytes | None], Observations]
    """The checks that need only the command line and the output of a link that succeeded."""
    unknowns: Callable[[Plan], Sequence[Reason]] = lambda plan: ()
    """Lists what the model does not understand. The plan was made without those things."""
    could_explain: Callable[[Plan, Finding], bool] = lambda plan, finding: False
    """Whether one of those unknowns could account for a finding."""
    scrutinise: Callable[[Plan], Plan] = field(default=lambda plan: plan, kw_only=True)
    """Adds the unknowns and permitted errors that are costly to find, and so are looked for only
    when a linker is about to be blamed."""
    settled: Callable[[Plan], Plan | None] = field(default=lambda plan: None, kw_only=True)
    """Returns the plan without its unknowns, if it interprets each of them in a way that is
    sound."""
    is_fatal: Callable[[Plan, Finding], bool] = field(default=lambda *_: False, kw_only=True)
    """Whether a finding is one that the linker had to report as an error, given its own layout."""
    other_excuses: Callable[[Plan], Iterable[str]] = lambda plan: ()
    """Grounds for a refusal that are not among the plan's permitted errors."""
    copy_link: Callable[[Request, Plan, Change, Path], LinkCopy | None] = lambda *_: None
    """Writes the inputs of a control link into an empty folder. Returns None if that control link
    cannot be made."""


@dataclass(frozen=True)
class Attempt:
    """One call of a linker, and how it ended."""

    auditor: Auditor[Any, Any]
    request: Request
    finished: Finished
    output: bytes | None
    linker: Linker | None = None
    """The linker to make control links with. None if it is unknown, or must not be called again."""
    root: str = ""
    """For a control link: the folder that stands in for the root of the file system."""
