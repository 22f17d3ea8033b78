"""The part of a backend that judges one link. It needs no spec, so `audit` starts quickly."""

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
    """In place of a plan: all there is to say of a link, whatever it wrote and however it ended."""

    def __init__(self, seen: Observations) -> None:
        super().__init__(*(finding.message for finding in seen.findings), *map(str, seen.reasons))
        self.seen = seen


class Planned(Protocol):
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
    """The files as they were when the link began."""


class Change(Enum):
    """How a control link differs from the link that it repeats."""

    WITHOUT_UNKNOWNS = auto()
    """It lacks what the model does not understand."""
    WITHOUT_EXCUSES = auto()
    """It also lacks the permitted errors and `--fatal-warnings`, so it must succeed."""
    WITHOUT_RELAXATION = auto()
    DESPITE_ERRORS = auto()
    """The linker is told to write an output all the same. Its plan does not allow for that."""


class LinkCopy(NamedTuple):
    request: Request
    plan: Any
    output: Path
    added: Sequence[str]
    """The options that the original link did not have."""


@dataclass(frozen=True)
class Auditor(Generic[Plan, Audit]):
    audit: Callable[[Plan, bytes], Audit]
    audit_without_plan: Callable[[Request, bytes | None], Observations]
    """The checks that need only the command line and the output of a link that succeeded."""
    unknowns: Callable[[Plan], Sequence[Reason]] = lambda plan: ()
    """What the model does not understand, and has planned the link without."""
    could_explain: Callable[[Plan, Finding], bool] = lambda plan, finding: False
    """Whether one of those unknowns could account for a finding."""
    scrutinise: Callable[[Plan], Plan] = field(default=lambda plan: plan, kw_only=True)
    """Adds the unknowns and permitted errors that are looked for only before a linker is blamed."""
    settled: Callable[[Plan], Plan | None] = field(default=lambda plan: None, kw_only=True)
    """The plan without its unknowns, if it has a sound reading of each."""
    is_fatal: Callable[[Plan, Finding], bool] = field(default=lambda *_: False, kw_only=True)
    """Whether a finding is an error for which a linker must refuse the layout that it chose."""
    other_excuses: Callable[[Plan], Iterable[str]] = lambda plan: ()
    """Grounds for a refusal that are not among the plan's permitted errors."""
    copy_link: Callable[[Request, Plan, Change, Path], LinkCopy | None] = lambda *_: None
    """Writes the inputs of a control link into an empty folder. None if there can be none."""


@dataclass(frozen=True)
class Attempt:
    """One call of a linker, and how it ended."""

    auditor: Auditor[Any, Any]
    request: Request
    finished: Finished
    output: bytes | None
    linker: Linker | None = None
    """For control links. None if the linker is unknown, or is not to be called again."""
    root: str = ""
    """For a control link: the folder that stands in for the root of the file system."""
