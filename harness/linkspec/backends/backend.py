"""All that the judge knows of a file format, as one record, and what it gathers about a case."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, Generic

from linkmodel.link.errors import LinkError, LinkFailed, Unsupported
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.auditor import NO_OUTPUT, Audit, Auditor, Plan, Request
from linkspec.facts.check import check_facts
from linkspec.facts.reader import Reader
from linkspec.results import Finding, Observations
from linkspec.run.trace import Trace
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.consulted import consult
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import Link, make_links
from linkspec.toolchain.steps import Step, make_archive

CONTROL_SPEC = {
    "title": "A sound link of the same sort",
    "sources": {
        "control-main.c": "int control(void);\nint main(void) { return control() + 2; }\n",
        "control-part.c": "int control(void) { return 40; }\n",
    },
}
"""What the control specs of all formats share."""


@dataclass(eq=False)
class Examination(Generic[Plan, Audit]):
    """What the spec, the model and the toolchain say of one linker's links, under one dialect."""

    spec: Spec[Any]
    """As it reads under the dialect."""
    build: Build
    links: Mapping[str, Link]
    native: bool = True
    """Run the program on a real CPU too, where the format allows it."""
    predictions: dict[str, Plan | LinkFailed | Unsupported] = field(default_factory=dict)
    audits: dict[str, Audit] = field(default_factory=dict)
    trace: Trace | None = None
    contradictions: list[Finding] = field(default_factory=list)
    """The model, or a compiled object, contradicts the spec."""
    seen: Observations = field(default_factory=Observations)
    """Of the linker's work."""
    reached: set[str] = field(default_factory=set)
    """The linked files, and `run`, whose stated facts were looked at."""
    refused: str | None = None
    """The output that the linker refused, as it had to or was free to."""

    @property
    def backend(self) -> "Backend[Plan, Audit]":
        return backend_of(self.spec.format)

    @property
    def plans(self) -> dict[str, Plan]:
        stops = (LinkFailed, Unsupported)
        return {name: p for name, p in self.predictions.items() if not isinstance(p, stops)}


@dataclass(frozen=True)
class Backend(Generic[Plan, Audit]):
    """`Any` stands for the format's own record of the facts about one file."""

    title: str
    magic: bytes
    auditor: Auditor[Plan, Audit]
    prepare: Callable[[Spec[Any], Path, Compiler], Build]
    archive_command: Callable[[Step], Sequence[str]]
    controls: Callable[[Sequence[str], Spec[Any] | None, Path], Sequence[Spec[Any]]]
    """Small sound links that are like a spec's link with these arguments, the closest first."""
    plan: Callable[[Step, Build, Dialect], Plan]
    """It may raise LinkFailed or Unsupported."""
    check_plan: Callable[[str, Any, Plan, Collection[str]], list[Finding]]
    """The stated facts that a plan without errors contradicts, which is the spec's fault."""
    reader: type[Reader]
    unconfirmed: Callable[[Any, Plan, Audit, Collection[str]], Mapping[str, str]]
    """Facts such as `resolves.x` that the audit could not see in the output, each with why."""
    spellings: Callable[[str], Sequence[str]]
    """The ways in which a linker's error may name a symbol."""
    run: Callable[[Examination[Plan, Audit]], tuple[Observations, Trace]]
    model_errors: Callable[[Plan], Sequence[LinkError]] | None = None
    """The permitted errors that stop the model's own linker. None if it cannot write the format."""
    input_exemptions: tuple[str, ...] = ()
    """The exemptions for code that a linker only copies. A run that they spoil is not its fault."""
    write_archive: Callable[[Step, Path], None] | None = None
    """Takes the place of running `archive_command`."""
    linkers: tuple[str, ...] = ()
    """Those to look for if the user names none, the best first."""
    package: str = ""
    """Debian's, with the first of them."""
    compilers: tuple[Callable[[str, str], Compiler], ...] = ()
    """Each takes `--cc` and the CPU, or raises MissingTool. The first with which the linker makes
    the control link is used."""
    dump: Callable[[Collection[str]], Sequence[str]] = lambda keys: ()
    """For `repro`: a command that prints a linked file's tables, given the keys stated of it."""
    runs_on_linux: bool = False
    """Whether the script of `repro` can start its programs."""

    def predict(
        self, step: Step, build: Build, dialect: Dialect
    ) -> Plan | LinkFailed | Unsupported:
        try:
            return self.plan(step, build, dialect)
        except (LinkFailed, Unsupported) as stop:
            return stop

    def check_file(
        self, name: str, facts: Any, folder: Path, *, is_probe: bool = False
    ) -> Observations:
        """The facts that are read off a file of the build folder."""
        return check_facts(self.reader(name, folder, is_probe), facts)

    def link(self, build: Build, linker: Linker) -> dict[str, Link]:
        archive = self.write_archive or partial(make_archive, command=self.archive_command)
        return make_links(build, linker, archive)


def backend_of(format_name: str) -> Backend[Any, Any]:
    record: Backend[Any, Any] = import_module(f"linkspec.backends.{format_name}.backend").BACKEND
    return record


def request_of(step: Step, build: Build) -> Request:
    """The link saw nothing that a later step makes, though it may be in the folder by now."""
    steps = build.steps[build.steps.index(step) :]
    names = (name for each in steps for name in (each.output, *each.by_products))
    later = {os.path.normpath(os.path.join(build.folder, name)) for name in names}

    def read(path: Path) -> bytes | None:
        consult(path, build.folder)
        return None if os.path.normpath(path) in later else read_from_disk(path)

    return Request(step.arguments, build.folder, read)


def check_magic(magic: bytes, rule: str, _: Request, output: bytes | None) -> Observations:
    """All that can be said of a Mach-O or PE output that has no plan."""
    if output is None:
        return Observations([NO_OUTPUT])
    if not output.startswith(magic):
        return Observations([Finding(rule, "the output is not a file of the format asked for")])
    return Observations()
