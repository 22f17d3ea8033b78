"""The interface between the judge and a file format, and the record of one case's results."""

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
"""The part of a control link's spec that is the same in every format."""


@dataclass(eq=False)
class Examination(Generic[Plan, Audit]):
    """Everything that is gathered about one case, for one linker under one dialect."""

    spec: Spec[Any]
    """The spec, with the parts that depend on the dialect filled in."""
    build: Build
    links: Mapping[str, Link]
    native: bool = True
    """Run the program on a real CPU too, where the format allows it."""
    predictions: dict[str, Plan | LinkFailed | Unsupported] = field(default_factory=dict)
    audits: dict[str, Audit] = field(default_factory=dict)
    trace: Trace | None = None
    contradictions: list[Finding] = field(default_factory=list)
    """Where the model or a compiled object contradicts the spec. These are not the linker's
    fault."""
    seen: Observations = field(default_factory=Observations)
    """The findings and reasons about the linker's outputs."""
    reached: set[str] = field(default_factory=set)
    """The names of the linked files whose stated facts were checked, and `run` if the run's
    were."""
    refused: str | None = None
    """The name of the output that the linker refused, if a refusal was required or permitted."""

    @property
    def backend(self) -> "Backend[Plan, Audit]":
        return backend_of(self.spec.format)

    @property
    def plans(self) -> dict[str, Plan]:
        stops = (LinkFailed, Unsupported)
        return {name: p for name, p in self.predictions.items() if not isinstance(p, stops)}


@dataclass(frozen=True)
class Backend(Generic[Plan, Audit]):
    """What the judge needs in order to run specs in one file format.

    In the signatures, `Any` stands for the format's own record of the facts about one file."""

    title: str
    magic: bytes
    auditor: Auditor[Plan, Audit]
    prepare: Callable[[Spec[Any], Path, Compiler], Build]
    archive_command: Callable[[Step], Sequence[str]]
    controls: Callable[[Sequence[str], Spec[Any] | None, Path], Sequence[Spec[Any]]]
    """Makes the specs of control links for a link with these arguments, the most similar first."""
    plan: Callable[[Step, Build, Dialect], Plan]
    """Plans one step of a build. It may raise LinkFailed or Unsupported."""
    check_plan: Callable[[str, Any, Plan, Collection[str]], list[Finding]]
    """Finds the stated facts that a plan without errors contradicts. These are faults of the
    spec."""
    reader: type[Reader]
    unconfirmed: Callable[[Any, Plan, Audit, Collection[str]], Mapping[str, str]]
    """Maps each fact that the audit could not confirm, such as `resolves.x`, to the reason."""
    spellings: Callable[[str], Sequence[str]]
    """The ways in which a linker's error may name a symbol."""
    run: Callable[[Examination[Plan, Audit]], tuple[Observations, Trace]]
    model_errors: Callable[[Plan], Sequence[LinkError]] | None = None
    """The permitted errors that stop the model's own linker. None if it cannot write the format."""
    input_exemptions: tuple[str, ...] = ()
    """The exemptions for input code that a linker only copies. If such code makes a run fail, the
    linker is not blamed."""
    write_archive: Callable[[Step, Path], None] | None = None
    """If given, this writes an archive and `archive_command` is not run."""
    linkers: tuple[str, ...] = ()
    """The linkers to look for if the user names none, in order of preference."""
    package: str = ""
    """The Debian package that provides the first of those linkers."""
    compilers: tuple[Callable[[str, str], Compiler], ...] = ()
    """The compilers to try. Each function takes `--cc` and the CPU, and may raise MissingTool. The
    first compiler with which the linker can make the control link is used."""
    dump: Callable[[Collection[str]], Sequence[str]] = lambda keys: ()
    """For `repro`: the command that prints the tables of a linked file, given its facts' keys."""
    runs_on_linux: bool = False
    """Whether the script that `repro` writes can run programs of this format."""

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
        """Check the stated facts that can be read directly from a file in the build folder."""
        return check_facts(self.reader(name, folder, is_probe), facts)

    def link(self, build: Build, linker: Linker) -> dict[str, Link]:
        archive = self.write_archive or partial(make_archive, command=self.archive_command)
        return make_links(build, linker, archive)


def backend_of(format_name: str) -> Backend[Any, Any]:
    record: Backend[Any, Any] = import_module(f"linkspec.backends.{format_name}.backend").BACKEND
    return record


def request_of(step: Step, build: Build) -> Request:
    """Describe a step's link. Files that this or a later step makes are hidden from the model,
    because the linker did not see them, although they may be in the folder by now."""
    steps = build.steps[build.steps.index(step) :]
    names = (name for each in steps for name in (each.output, *each.by_products))
    later = {os.path.normpath(os.path.join(build.folder, name)) for name in names}

    def read(path: Path) -> bytes | None:
        consult(path, build.folder)
        return None if os.path.normpath(path) in later else read_from_disk(path)

    return Request(step.arguments, build.folder, read)


def check_magic(magic: bytes, rule: str, _: Request, output: bytes | None) -> Observations:
    """Check that an output exists and starts with the format's magic number.

    For a Mach-O or PE link that has no plan, nothing more can be checked."""
    if output is None:
        return Observations([NO_OUTPUT])
    if not output.startswith(magic):
        return Observations([Finding(rule, "the output is not a file of the format asked for")])
    return Observations()
