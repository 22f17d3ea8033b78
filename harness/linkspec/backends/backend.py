"""All that the judge needs to know of a format, as one record. Each is found by its name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from linkmodel.link.errors import LinkError, LinkFailed, PermittedError, Unsupported
from linkspec.results import Finding, Observations
from linkspec.run.trace import Trace
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build, Step
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import Link


class Planned(Protocol):
    @property
    def errors(self) -> Sequence[LinkError]: ...

    @property
    def permitted_errors(self) -> Sequence[PermittedError]: ...


class Audited(Protocol):
    @property
    def findings(self) -> Sequence[Finding]: ...

    @property
    def checked(self) -> int: ...

    @property
    def unchecked(self) -> Mapping[str, int]:
        """Relocations, by reason."""

    @property
    def notes(self) -> Sequence[str]:
        """Other checks that were not made. An audit with none, and nothing unchecked, vouches
        for all that a run can depend on."""


Plan = TypeVar("Plan", bound=Planned)
Audit = TypeVar("Audit", bound=Audited)


@dataclass
class Inquiry(Generic[Plan, Audit]):
    """What each witness said of one linker's links."""

    spec: Spec
    build: Build
    cpu: str
    links: Mapping[str, Link]
    predictions: dict[str, Plan | LinkFailed | Unsupported] = field(default_factory=dict)
    audits: dict[str, Audit] = field(default_factory=dict)
    trace: Trace | None = None
    contradictions: list[Finding] = field(default_factory=list)
    """The model, or a compiled object, contradicts the spec."""
    seen: Observations = field(default_factory=Observations)
    """Of the linker's work."""
    refused: str | None = None
    """The output that the linker refused, as it had to."""

    @property
    def plans(self) -> dict[str, Plan]:
        stops = (LinkFailed, Unsupported)
        return {name: p for name, p in self.predictions.items() if not isinstance(p, stops)}


@dataclass(frozen=True)
class Format(Generic[Plan, Audit]):
    """`Any` stands for the format's own record of the facts about one file."""

    title: str
    magic: bytes
    linkers: tuple[str, ...]
    """Those to look for if the user names none, the best first."""
    package: str
    """Debian's, with the first of them."""
    compilers: tuple[Callable[[str, str], Compiler], ...]
    """Each takes `--cc` and the CPU, or raises MissingTool. The first with which the linker makes
    the control link is used."""
    prepare: Callable[[Spec, Path, Compiler], Build]
    archive_command: Callable[[Step, Path], Sequence[str]]
    control: Callable[[Sequence[str]], Spec[Any]]
    """A small sound link, as like one with these arguments as it can be without their inputs."""
    predict: Callable[[Step, Build, str], Plan]
    """For a CPU. It may raise LinkFailed or Unsupported."""
    check_plan: Callable[[str, Any, Plan], list[Finding]]
    """The stated facts that a plan without errors contradicts, which is the spec's fault."""
    check_file: Callable[[str, Any, Path], Observations]
    """The facts that are read off a file of the build folder."""
    audit: Callable[[Plan, bytes], Audit]
    unconfirmed: Callable[[Any, Plan, Audit], Mapping[str, str]]
    """Facts such as `resolves.x` that the audit could not see in the output, each with why."""
    spellings: Callable[[str], Sequence[str]]
    """The ways in which a linker's error may name a symbol."""
    run: Callable[[Inquiry[Plan, Audit]], tuple[Observations, Trace]]
    chapters: Callable[[Inquiry[Plan, Audit], Linker], Iterator[tuple[str, Iterator[str]]]]
    """For `explain`: each chapter's title and lines."""
    dump: tuple[str, ...]
    """For `repro`: a command that prints a linked file's tables."""
    write_archive: Callable[[Step, Path], None] | None = None
    """Does what `archive_command` would, where no archiver comes with the compiler."""


def format_of(name: str) -> Format[Any, Any]:
    record: Format[Any, Any] = import_module(f"linkspec.backends.{name}.backend").FORMAT
    return record
